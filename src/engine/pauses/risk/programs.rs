//! The programs that destroy work, and the arguments with which they do.

use super::arguments::Arguments;
use super::git;

/// Programs, with those of their subcommands that always destroy something.
#[rustfmt::skip]
const DESTRUCTIVE_SUBCOMMANDS: &[(&[&str], &[&str])] = &[
    (&["hg"], &["revert", "purge", "strip"]),
    (&["svn"], &["revert"]),
    (&["jj"], &["abandon", "restore"]),
    (&["gh"], &["repo delete", "release delete"]),
    (&["npm"], &["unpublish"]),

    (&["docker", "podman"], &[
        "system prune", "system reset", "container prune", "image prune",
        "volume prune", "volume rm", "volume remove", "stack rm",
    ]),
    (&["kubectl", "oc"], &["delete", "drain"]),
    (&["helm"], &["uninstall", "delete"]),
    (&["terraform", "tofu", "terragrunt"], &["destroy", "state rm", "workspace delete"]),
    (&["pulumi"], &["destroy", "stack rm"]),
    (&["cdk", "vagrant", "zfs", "zpool"], &["destroy"]),
    (&["aws"], &["s3 rm", "s3 rb"]),
    (&["gcloud"], &["storage rm"]),
    (&["gsutil"], &["rm", "rb"]),
    (&["rclone"], &["sync", "purge", "delete"]),
    (&["heroku"], &["apps:destroy", "pg:reset"]),

    (&["mysqladmin"], &["drop"]),
    (&["prisma"], &["migrate reset"]),
    (&["supabase"], &["db reset"]),
    (&["rails", "rake"], &["db:drop", "db:reset", "db:purge", "db:schema:load"]),
    (&["artisan"], &["migrate:fresh", "migrate:reset", "db:wipe"]),
    (&["manage.py"], &["flush"]),
];

/// Whether a program, named in lower case, destroys work when it is given these arguments.
pub fn destroys(program: &str, arguments: Arguments<'_>) -> bool {
    let is_listed = |(programs, subcommands): &(&[&str], &[&str])| {
        programs.contains(&program) && arguments.has_any_subcommand(subcommands)
    };

    let would_destroy = DESTRUCTIVE_SUBCOMMANDS.iter().any(is_listed)
        || destroys_files(program, arguments)
        || destroys_services(program, arguments);

    would_destroy && !arguments.is_rehearsal()
}

fn destroys_files(program: &str, arguments: Arguments<'_>) -> bool {
    let words = arguments.words();

    match program {
        "git" => git::destroys(arguments),
        "rm" => is_recursive(arguments) || arguments.operands().any(|it| it.contains('*')),
        "remove-item" => words.iter().any(|it| it.eq_ignore_ascii_case("-recurse")),
        "find" | "fd" => arguments.has("-delete") || runs_rm(arguments),
        "xargs" | "parallel" => runs_rm(arguments),
        "rsync" => {
            let deletes =
                arguments.has_option_starting("--del") || arguments.has("--remove-source-files");

            deletes && !arguments.has_letter('n')
        }

        "truncate" => arguments.has_either('s', "--size"),
        "cp" => arguments.operands().next() == Some("/dev/null"),
        "mv" => words.last() == Some(&"/dev/null"),
        "dd" => words
            .iter()
            .any(|it| it.starts_with("of=") && *it != "of=/dev/null"),
        "crontab" => arguments.has_letter('r'),

        "shred" | "rimraf" | "wipefs" | "blkdiscard" | "lvremove" => !words.is_empty(),
        "shutil.rmtree" | "fileutils.rm_rf" => true,
        other => other.starts_with("mkfs"),
    }
}

fn is_recursive(arguments: Arguments<'_>) -> bool {
    arguments.has_letter('R') || arguments.has_either('r', "--recursive")
}

/// Whether a program that runs another for each of many files runs `rm`.
fn runs_rm(arguments: Arguments<'_>) -> bool {
    let removes = |word: &str| matches!(word, "rm" | "/bin/rm" | "/usr/bin/rm" | "unlink");

    arguments.operands().any(removes) && !arguments.has("--cached")
}

fn destroys_services(program: &str, arguments: Arguments<'_>) -> bool {
    let has_operand = |is_wanted: fn(&str) -> bool| arguments.operands().any(is_wanted);
    let takes_volumes = || arguments.has_either('v', "--volumes");

    match program {
        "docker" | "podman" => {
            let removes = arguments.has_any_subcommand(&["rm", "rmi", "container rm", "image rm"]);
            let takes_down = arguments.has_any_subcommand(&["compose down", "compose rm"]);

            (removes && arguments.has_either('f', "--force"))
                || ((removes || takes_down) && takes_volumes())
        }
        "docker-compose" | "podman-compose" => {
            arguments.has_any_subcommand(&["down", "rm"]) && takes_volumes()
        }
        "kubectl" | "oc" => {
            (arguments.has_subcommand("replace") && arguments.has("--force"))
                || arguments.has("--prune")
        }
        "terraform" | "tofu" | "terragrunt" => {
            let unasked = ["-destroy", "--destroy", "-auto-approve", "--auto-approve"];

            arguments.has_subcommand("apply") && unasked.iter().any(|it| arguments.has(it))
        }

        "aws" => {
            arguments.has("--delete")
                || has_operand(|it| it.starts_with("delete-") || it.starts_with("terminate-"))
        }
        "gcloud" | "az" | "doctl" => has_operand(|it| it == "delete"),
        "gsutil" => arguments.has_subcommand("rsync") && arguments.has_letter('d'),

        "redis-cli" | "valkey-cli" => has_operand(|it| {
            it.eq_ignore_ascii_case("flushall") || it.eq_ignore_ascii_case("flushdb")
        }),
        "prisma" => arguments.has("--force-reset") || arguments.has("--accept-data-loss"),
        "dropdb" | "db.dropdatabase" => true,
        other => other.starts_with("db.") && other.ends_with(".drop"),
    }
}
