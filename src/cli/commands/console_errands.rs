//! Does a console's errands, with the code of the commands that do the same.

use std::path::PathBuf;

use super::diff::{self, DiffCaveat, DiffReader};
use super::{attach, discover, new_agent, operate};
use crate::api::{
    AgentEntry, AttachRequest, Reply, Request, RuleEntry, RuleRequest, RunRequest, TriedRules,
};
use crate::cli::args::DiffArgs;
use crate::cli::connection;
use crate::cli::error::{CommandError, CommandResult};
use crate::cli::places::Places;
use crate::cli::responder::{self, Responder};
use crate::cli::values::parse_dollars;
use crate::console::{
    AttachEnd, DiffSubject, DiscoverSwitch, Errand, ErrandResult, NewAgent, NewAgentField,
    ShownDiff, StartProblem, StartedAgent,
};
use crate::model::{AgentName, Amount, MidTurn, Problem, Protocol, RuleTerms};

/// The programs that the console's form starts. The first is its default.
const PROGRAMS: [Protocol; 4] = [
    Protocol::Claude,
    Protocol::Codex,
    Protocol::Gemini,
    Protocol::Pi,
];

pub fn run(errand: Errand, places: &Places) -> ErrandResult {
    if places.fleet.is_some() {
        let problem = Problem::new("a fleet's console cannot do that");

        return errand.refused(problem.with_help("open a console on the agent's own host"));
    }

    match errand {
        Errand::Attach { agent, mid_turn } => {
            ErrandResult::Attach(attach(agent, mid_turn, places).map_err(problem_of))
        }
        Errand::Diff(subject) => {
            let diff = read_diff(&subject, places).map_err(problem_of);

            ErrandResult::Diff(subject, diff)
        }
        Errand::Discover(wanted) => {
            ErrandResult::Discover(switch_discovery(wanted, places).map_err(problem_of))
        }
        Errand::Start(agent) => ErrandResult::Start(start(&agent, places)),

        Errand::ProposeRules(pause) => {
            let sets = propose_rules(&pause, places).map_err(problem_of);

            ErrandResult::ProposedRules(pause, sets)
        }
        Errand::AddRules(rules) => {
            ErrandResult::AddedRules(add_rules(rules, places).map_err(problem_of))
        }
        Errand::ListRules => ErrandResult::ListedRules(list_rules(places).map_err(problem_of)),
        Errand::RemoveRule(id) => {
            ErrandResult::ListedRules(remove_rule(id, places).map_err(problem_of))
        }
    }
}

/// Returns sets of rules that would resume a pause, with what each would have done.
fn propose_rules(pause: &str, places: &Places) -> CommandResult<Vec<TriedRules>> {
    let stored = responder::open_store(places)?;
    let id = pause.parse().unwrap_or_default();

    let sets = stored.propose_rules(id).map_err(CommandError::No)?;

    Ok(stored.try_rules(&sets)?)
}

fn add_rules(rules: Vec<RuleTerms>, places: &Places) -> CommandResult<Vec<RuleEntry>> {
    let via = operate::operator(places, "console");

    connection::about_rules(
        &mut connection::require(places)?,
        RuleRequest::Add { rules, via },
    )
}

fn list_rules(places: &Places) -> CommandResult<Vec<RuleEntry>> {
    let mut responder = Responder::open_quietly(places)?;

    connection::expect_rules(responder.call(Request::Rules(RuleRequest::List))?)
}

/// Returns the rules that are left.
fn remove_rule(id: String, places: &Places) -> CommandResult<Vec<RuleEntry>> {
    let via = operate::operator(places, "console");
    connection::about_rules(
        &mut connection::require(places)?,
        RuleRequest::Remove { id, via },
    )?;

    list_rules(places)
}

fn switch_discovery(wanted: DiscoverSwitch, places: &Places) -> CommandResult<&'static str> {
    discover::switch(wanted, &mut connection::require(places)?, places)
}

fn problem_of(error: CommandError) -> Problem {
    error
        .problem()
        .cloned()
        .unwrap_or_else(|| Problem::new("the supervisor has gone"))
}

fn attach(agent: AgentName, mid_turn: MidTurn, places: &Places) -> CommandResult<AttachEnd> {
    let via = operate::operator(places, "console");
    let request = AttachRequest {
        agent,
        mid_turn,
        via,
    };

    let Some(visit) = attach::visit_session(places, &request)? else {
        return Ok(AttachEnd::InTurn(request.agent));
    };

    // Ctrl-C is a usual way to quit.
    if !visit.was_interrupted() {
        visit.check()?;
    }

    Ok(AttachEnd::Back(visit.standing))
}

fn read_diff(subject: &DiffSubject, places: &Places) -> CommandResult<ShownDiff> {
    let args = DiffArgs {
        agent: subject.agent.to_string(),
        run: subject.run,
        since: None,
        stat: false,
    };
    let changes = diff::read_changes(places, &args, DiffReader::Terminal)?;

    let mut caveats = Vec::from_iter(changes.caveat.map(|caveat| match caveat {
        DiffCaveat::Outdated(problem) => problem.to_string(),
        DiffCaveat::Remark(remark) => remark,
    }));

    caveats.extend(describe_sharing(&subject.agent, &changes.agents));

    Ok(ShownDiff {
        text: String::from_utf8_lossy(&changes.text).into_owned(),
        caveats,
    })
}

/// Says that another agent works in the same folder, if one does. Changes are measured by folder.
fn describe_sharing(name: &AgentName, agents: &[AgentEntry]) -> Option<String> {
    let folder = agents
        .iter()
        .find(|agent| agent.name == *name)?
        .identity
        .cwd
        .as_ref()?;
    let shares =
        |agent: &&AgentEntry| agent.name != *name && agent.identity.cwd.as_ref() == Some(folder);
    let other = &agents.iter().find(shares)?.name;

    Some(format!(
        "{name} shares its folder with {other}, so the changes of either may count for both."
    ))
}

fn start(agent: &NewAgent, places: &Places) -> Result<StartedAgent, StartProblem> {
    let in_field = |field| {
        move |problem| StartProblem {
            field: Some(field),
            problem,
        }
    };

    let request = RunRequest {
        name: None,
        protocol: read_program(&agent.program).map_err(in_field(NewAgentField::Program))?,
        cwd: read_folder(&agent.folder, places).map_err(in_field(NewAgentField::Folder))?,
        prompt: Some(read_prompt(&agent.prompt).map_err(in_field(NewAgentField::Prompt))?),
        budget: read_budget(&agent.budget).map_err(in_field(NewAgentField::Budget))?,
        command: Vec::new(),
        url: None,
        env: places.env.clone(),
        wait: false,
        jq: None,
        timeout: None,
        prompt_file: None,
        until: None,
        session: None,
    };

    send_run(request, places).map_err(|error| StartProblem {
        field: None,
        problem: problem_of(error),
    })
}

fn send_run(request: RunRequest, places: &Places) -> CommandResult<StartedAgent> {
    let mut client = connection::require(places)?;

    let reply = connection::call(&mut client, &Request::Run(Box::new(request)))?;
    let Reply::Started { agent } = reply else {
        return Err(CommandError::from_reply(reply));
    };

    let summary = connection::summary(&mut client)?;
    new_agent::check_spawned(&summary.runs, &agent)?;

    Ok(StartedAgent {
        caveat: describe_sharing(&agent, &summary.agents),
        name: agent,
    })
}

fn read_program(text: &str) -> Result<Protocol, Problem> {
    let name = text.trim().to_lowercase();
    let mut programs = PROGRAMS.into_iter();

    programs
        .find(|it| name.is_empty() || it.as_str() == name)
        .ok_or_else(|| {
            Problem::new(format!("`{name}` is none of claude, codex, gemini and pi")).with_help(
                "`dogwatch run` starts any other program, or one of these with arguments",
            )
        })
}

/// Reads a folder as it is typed, or pasted from a shell with its quotes.
fn read_folder(text: &str, places: &Places) -> Result<PathBuf, Problem> {
    let text = text.trim().trim_matches(['"', '\'']);

    let path = match (text.strip_prefix('~'), places.env.get("HOME")) {
        (Some(rest), Some(home)) if rest.is_empty() || rest.starts_with('/') => {
            format!("{home}{rest}")
        }
        _ if text.is_empty() => ".".to_owned(),
        _ => text.to_owned(),
    };

    match std::fs::canonicalize(&path) {
        Ok(folder) if folder.is_dir() => Ok(folder),
        Ok(_) => {
            Err(Problem::new(format!("{path} is a file"))
                .with_help("name the folder that it works in"))
        }
        Err(error) => {
            Err(Problem::new(format!("{path}: {error}")).with_help("name a folder that exists"))
        }
    }
}

fn read_prompt(text: &str) -> Result<String, Problem> {
    if text.trim().is_empty() {
        return Err(Problem::new("the prompt is empty").with_help("say what the agent is to do"));
    }

    Ok(text.to_owned())
}

fn read_budget(text: &str) -> Result<Option<Amount>, Problem> {
    if text.trim().is_empty() {
        return Ok(None);
    }

    let dollars = parse_dollars(text).map_err(|_| {
        Problem::new(format!("`{}` is no number of dollars above 0", text.trim()))
            .with_help("give one such as 20 or 2.50, or none for no limit")
    })?;

    Ok(Some(dollars))
}
