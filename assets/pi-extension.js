// Pi asks nothing by itself. dogwatch loads this extension so that each tool call waits for the operator.

const READ_ONLY = new Set(["read", "ls", "find", "grep"]);

export default function askBeforeActing(pi) {
  pi.on("tool_call", async ({ toolName, input }, { ui, signal, cwd }) => {
    if (READ_ONLY.has(toolName)) return undefined;
    // Without the signal, an abort would hang on the open dialog.
    if (await ui.confirm(`Allow ${toolName} in ${cwd}?`, JSON.stringify(input), { signal })) return undefined;
    // A confirm has no room for a reason, so dogwatch answers this second dialog with the operator's note.
    const reason = signal?.aborted ? undefined : await ui.input("dogwatch:reason", "", { signal });
    return { block: true, reason: reason || "The operator declined this call." };
  });

  // The summary of a branch costs a model call, and Pi sends no frame for it.
  pi.on("session_tree", ({ summaryEntry }, { ui }) => {
    if (summaryEntry?.usage) ui.setStatus("dogwatch:usage", JSON.stringify({ usage: summaryEntry.usage }));
  });
}
