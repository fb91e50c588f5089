// Slash commands for Pi, one for each way in which a command can go.

export default function commands(pi) {
  const command = (name, handler) => pi.registerCommand(name, { description: name, handler });

  command("hello", async (_, { ui }) => ui.notify("Hello from the extension."));
  command("broken", async () => {
    throw new Error("The command broke.");
  });
  command("pick", async (_, { ui }) => ui.notify(`Picked ${await ui.select("Which?", ["red", "blue"])}.`));
  command("delegate", async (text) => pi.sendUserMessage(text));
  command("rewind", async (_, context) => {
    const first = context.sessionManager.getEntries().find((entry) => entry.message?.role === "user");
    await context.navigateTree(first.id, { summarize: true });
  });
}
