# Print an optspec for argparse to handle cmd's options that are independent of any subcommand.
function __fish_codeman_global_optspecs
    string join \n h/help V/version
end

function __fish_codeman_needs_command
    # Figure out if the current invocation already has a command.
    set -l cmd (commandline -opc)
    set -e cmd[1]
    argparse -s (__fish_codeman_global_optspecs) -- $cmd 2>/dev/null
    or return
    if set -q argv[1]
        # Also print the command, so this can be used to figure out what it is.
        echo $argv[1]
        return 1
    end
    return 0
end

function __fish_codeman_using_subcommand
    set -l cmd (__fish_codeman_needs_command)
    test -z "$cmd"
    and return 1
    contains -- $cmd[1] $argv
end

complete -c codeman -n "__fish_codeman_needs_command" -s h -l help -d 'Print help'
complete -c codeman -n "__fish_codeman_needs_command" -s V -l version -d 'Print version'
complete -c codeman -n "__fish_codeman_needs_command" -f -a "detect" -d 'Say what state an agent is in at the end of a terminal log'
complete -c codeman -n "__fish_codeman_needs_command" -f -a "classify" -d 'Say whether an agent is free: IDLE (exit 0), or WORKING, BLOCKED or UNKNOWN (exit 1)'
complete -c codeman -n "__fish_codeman_needs_command" -f -a "check-plan" -d 'Say whether a plan waits for approval: PLAN_MODE (exit 0) or NOT_PLAN_MODE (exit 1)'
complete -c codeman -n "__fish_codeman_needs_command" -f -a "step" -d 'Feed events to the respawn machine, and print its next state and actions'
complete -c codeman -n "__fish_codeman_needs_command" -f -a "replay" -d 'Show what an agent did in a recording, and what codeman would have done'
complete -c codeman -n "__fish_codeman_needs_command" -f -a "send" -d 'Type into an agent\'s tmux pane, and verify that it arrived'
complete -c codeman -n "__fish_codeman_needs_command" -f -a "wait" -d 'Wait until the agent in a tmux pane is in one of some states, and print it'
complete -c codeman -n "__fish_codeman_needs_command" -f -a "run" -d 'Keep an agent working through a night: on a prompt, toward a goal, or down a list of tasks'
complete -c codeman -n "__fish_codeman_needs_command" -f -a "tasks" -d 'List the tasks of a file or a run, in the order they are taken'
complete -c codeman -n "__fish_codeman_needs_command" -f -a "goal" -d 'Write a goal file, or steer the goal of a run'
complete -c codeman -n "__fish_codeman_needs_command" -f -a "verify" -d 'Judge the work by a goal\'s gates once: PASS (exit 0), FAIL (1) or ERROR (2)'
complete -c codeman -n "__fish_codeman_needs_command" -f -a "status" -d 'List the runs: their state, what they wait for, and what they have spent'
complete -c codeman -n "__fish_codeman_needs_command" -f -a "attach" -d 'Show a live run\'s agent on this terminal; leaving does not end the run'
complete -c codeman -n "__fish_codeman_needs_command" -f -a "answer" -d 'Show the dialog that an agent has open, or answer it'
complete -c codeman -n "__fish_codeman_needs_command" -f -a "ctl" -d 'Steer a live run, or accept, reject or retry a task during a run or after it'
complete -c codeman -n "__fish_codeman_needs_command" -f -a "report" -d 'Show how a run went: what was done, what was not and why, the cost, and what to do now'
complete -c codeman -n "__fish_codeman_needs_command" -f -a "doctor" -d 'Check tmux, the settings, the hooks, the state folder and each pane that holds an agent'
complete -c codeman -n "__fish_codeman_needs_command" -f -a "settings" -d 'Print the settings in force, as a file that --config takes'
complete -c codeman -n "__fish_codeman_needs_command" -f -a "profile" -d 'List, print and test the profiles that read agents, or save a screen to test them on'
complete -c codeman -n "__fish_codeman_needs_command" -f -a "hook" -d 'Pass an agent\'s hook JSON from stdin to its run; or add this hook to the agent\'s settings'
complete -c codeman -n "__fish_codeman_needs_command" -f -a "generate" -d 'Make man pages, shell completions or JSON Schemas'
complete -c codeman -n "__fish_codeman_needs_command" -f -a "exec" -d 'Run a command with bounded time and output, as codeman runs its own checks'
complete -c codeman -n "__fish_codeman_needs_command" -f -a "locks" -d 'List who holds or awaits a folder, or take a lock away'
complete -c codeman -n "__fish_codeman_needs_command" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c codeman -n "__fish_codeman_using_subcommand detect" -l tmux -d 'Read this tmux pane instead' -r
complete -c codeman -n "__fish_codeman_using_subcommand detect" -s L -l socket -d 'The tmux server: a name as for `tmux -L`, or a path as for `tmux -S` [default: by $TMUX]' -r
complete -c codeman -n "__fish_codeman_using_subcommand detect" -l agent -d 'The profile to read with: a name or a TOML file [default: recognised from the screen]' -r
complete -c codeman -n "__fish_codeman_using_subcommand detect" -l size -d 'The terminal\'s size [default: what the log states or suggests]' -r
complete -c codeman -n "__fish_codeman_using_subcommand detect" -l now -d 'The time at the end of the log, for reset times [default: an asciicast\'s own, else the clock]' -r
complete -c codeman -n "__fish_codeman_using_subcommand detect" -l json -d 'Print the whole verdict as one JSON object'
complete -c codeman -n "__fish_codeman_using_subcommand detect" -l explain -d 'Show the rule and the rows behind the verdict'
complete -c codeman -n "__fish_codeman_using_subcommand detect" -l follow -d 'Print a line at each change, until stdin or the pane ends; a FILE is followed as by `tail -f`'
complete -c codeman -n "__fish_codeman_using_subcommand detect" -l reply -d 'Print all of the agent\'s newest reply, with its line breaks, and exit 1 if there is none'
complete -c codeman -n "__fish_codeman_using_subcommand detect" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c codeman -n "__fish_codeman_using_subcommand classify" -l tmux -d 'Read this tmux pane instead' -r
complete -c codeman -n "__fish_codeman_using_subcommand classify" -s L -l socket -d 'The tmux server: a name as for `tmux -L`, or a path as for `tmux -S` [default: by $TMUX]' -r
complete -c codeman -n "__fish_codeman_using_subcommand classify" -l agent -d 'The profile to read with: a name or a TOML file [default: recognised from the screen]' -r
complete -c codeman -n "__fish_codeman_using_subcommand classify" -l size -d 'The terminal\'s size [default: what the log states or suggests]' -r
complete -c codeman -n "__fish_codeman_using_subcommand classify" -l now -d 'The time at the end of the log, for reset times [default: an asciicast\'s own, else the clock]' -r
complete -c codeman -n "__fish_codeman_using_subcommand classify" -l config -d 'Settings as TOML or JSON; repeat it for more, and later files win [default: codeman/config.toml in the XDG config folder]' -r -F
complete -c codeman -n "__fish_codeman_using_subcommand classify" -l set -d 'Change one setting; repeat it for more' -r
complete -c codeman -n "__fish_codeman_using_subcommand classify" -l preset -d 'Start from a preset; the files and --set still apply' -r -f -a "solo-work\t'One agent on one task, for an hour'
subagent-workflow\t'An agent that runs subagents: patient, for four hours'
team-lead\t'The lead of an agent team: very patient, for eight hours'
ralph-todo\t'Works through @fix_plan.md and says when it is done, for eight hours'
overnight-autonomous\t'Unattended for eight hours'"
complete -c codeman -n "__fish_codeman_using_subcommand classify" -l ai -d 'Ask an AI when the rules are unsure; this spends your quota'
complete -c codeman -n "__fish_codeman_using_subcommand classify" -l json -d 'Print one JSON object'
complete -c codeman -n "__fish_codeman_using_subcommand classify" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c codeman -n "__fish_codeman_using_subcommand check-plan" -l tmux -d 'Read this tmux pane instead' -r
complete -c codeman -n "__fish_codeman_using_subcommand check-plan" -s L -l socket -d 'The tmux server: a name as for `tmux -L`, or a path as for `tmux -S` [default: by $TMUX]' -r
complete -c codeman -n "__fish_codeman_using_subcommand check-plan" -l agent -d 'The profile to read with: a name or a TOML file [default: recognised from the screen]' -r
complete -c codeman -n "__fish_codeman_using_subcommand check-plan" -l size -d 'The terminal\'s size [default: what the log states or suggests]' -r
complete -c codeman -n "__fish_codeman_using_subcommand check-plan" -l now -d 'The time at the end of the log, for reset times [default: an asciicast\'s own, else the clock]' -r
complete -c codeman -n "__fish_codeman_using_subcommand check-plan" -l config -d 'Settings as TOML or JSON; repeat it for more, and later files win [default: codeman/config.toml in the XDG config folder]' -r -F
complete -c codeman -n "__fish_codeman_using_subcommand check-plan" -l set -d 'Change one setting; repeat it for more' -r
complete -c codeman -n "__fish_codeman_using_subcommand check-plan" -l preset -d 'Start from a preset; the files and --set still apply' -r -f -a "solo-work\t'One agent on one task, for an hour'
subagent-workflow\t'An agent that runs subagents: patient, for four hours'
team-lead\t'The lead of an agent team: very patient, for eight hours'
ralph-todo\t'Works through @fix_plan.md and says when it is done, for eight hours'
overnight-autonomous\t'Unattended for eight hours'"
complete -c codeman -n "__fish_codeman_using_subcommand check-plan" -l ai -d 'Ask an AI when the rules are unsure; this spends your quota'
complete -c codeman -n "__fish_codeman_using_subcommand check-plan" -l json -d 'Print one JSON object'
complete -c codeman -n "__fish_codeman_using_subcommand check-plan" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c codeman -n "__fish_codeman_using_subcommand step" -l state -d 'Keep the state in this file, which is made if it is missing' -r -F
complete -c codeman -n "__fish_codeman_using_subcommand step" -l check-handoff -d 'Clear only after the hand-off file has been written; DIR is the agent\'s folder [default: this one]' -r -F
complete -c codeman -n "__fish_codeman_using_subcommand step" -l now -d 'The time of an event that has no `at` [default: the clock]' -r
complete -c codeman -n "__fish_codeman_using_subcommand step" -l agent -d 'The profile whose clear and init commands are typed [default: the `agent` of each screen]' -r
complete -c codeman -n "__fish_codeman_using_subcommand step" -l config -d 'Settings as TOML or JSON; repeat it for more, and later files win [default: codeman/config.toml in the XDG config folder]' -r -F
complete -c codeman -n "__fish_codeman_using_subcommand step" -l set -d 'Change one setting; repeat it for more' -r
complete -c codeman -n "__fish_codeman_using_subcommand step" -l preset -d 'Start from a preset; the files and --set still apply' -r -f -a "solo-work\t'One agent on one task, for an hour'
subagent-workflow\t'An agent that runs subagents: patient, for four hours'
team-lead\t'The lead of an agent team: very patient, for eight hours'
ralph-todo\t'Works through @fix_plan.md and says when it is done, for eight hours'
overnight-autonomous\t'Unattended for eight hours'"
complete -c codeman -n "__fish_codeman_using_subcommand step" -l ai -d 'Turn the AI checks on for unsure screens; whoever reads the actions must run them'
complete -c codeman -n "__fish_codeman_using_subcommand step" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c codeman -n "__fish_codeman_using_subcommand replay" -l tmux -d 'Read this tmux pane instead' -r
complete -c codeman -n "__fish_codeman_using_subcommand replay" -s L -l socket -d 'The tmux server: a name as for `tmux -L`, or a path as for `tmux -S` [default: by $TMUX]' -r
complete -c codeman -n "__fish_codeman_using_subcommand replay" -l agent -d 'The profile to read with: a name or a TOML file [default: recognised from the screen]' -r
complete -c codeman -n "__fish_codeman_using_subcommand replay" -l size -d 'The terminal\'s size [default: what the log states or suggests]' -r
complete -c codeman -n "__fish_codeman_using_subcommand replay" -l now -d 'The time at the end of the log, for reset times [default: an asciicast\'s own, else the clock]' -r
complete -c codeman -n "__fish_codeman_using_subcommand replay" -l run -d 'Replay this run\'s journal: its folder\'s name, its key, its id or its target' -r
complete -c codeman -n "__fish_codeman_using_subcommand replay" -l config -d 'Settings as TOML or JSON; repeat it for more, and later files win [default: codeman/config.toml in the XDG config folder]' -r -F
complete -c codeman -n "__fish_codeman_using_subcommand replay" -l set -d 'Change one setting; repeat it for more' -r
complete -c codeman -n "__fish_codeman_using_subcommand replay" -l preset -d 'Start from a preset; the files and --set still apply' -r -f -a "solo-work\t'One agent on one task, for an hour'
subagent-workflow\t'An agent that runs subagents: patient, for four hours'
team-lead\t'The lead of an agent team: very patient, for eight hours'
ralph-todo\t'Works through @fix_plan.md and says when it is done, for eight hours'
overnight-autonomous\t'Unattended for eight hours'"
complete -c codeman -n "__fish_codeman_using_subcommand replay" -l json -d 'Print each moment as a line of JSON'
complete -c codeman -n "__fish_codeman_using_subcommand replay" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c codeman -n "__fish_codeman_using_subcommand send" -l tmux -d 'The pane' -r
complete -c codeman -n "__fish_codeman_using_subcommand send" -l file -d 'Take the text from this file, or with - from stdin' -r -F
complete -c codeman -n "__fish_codeman_using_subcommand send" -s L -l socket -d 'The tmux server: a name as for `tmux -L`, or a path as for `tmux -S` [default: by $TMUX]' -r
complete -c codeman -n "__fish_codeman_using_subcommand send" -l agent -d 'The profile to read with: a name or a TOML file [default: recognised from the screen]' -r
complete -c codeman -n "__fish_codeman_using_subcommand send" -l until-stopped -d 'Exit 3, and say why, when `step`\'s output shows that the machine has stopped'
complete -c codeman -n "__fish_codeman_using_subcommand send" -l loop -d 'The same, and exit 0 after a refusal too, so that a `while` loop goes on'
complete -c codeman -n "__fish_codeman_using_subcommand send" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c codeman -n "__fish_codeman_using_subcommand wait" -l tmux -d 'The pane' -r
complete -c codeman -n "__fish_codeman_using_subcommand wait" -l until -d 'The states to wait for: separate them by commas, or repeat the flag' -r -f -a "working\t''
idle\t''
blocked\t''
limited\t''
error\t''
exited\t''
unknown\t''"
complete -c codeman -n "__fish_codeman_using_subcommand wait" -l timeout -d 'How long to wait' -r
complete -c codeman -n "__fish_codeman_using_subcommand wait" -s L -l socket -d 'The tmux server: a name as for `tmux -L`, or a path as for `tmux -S` [default: by $TMUX]' -r
complete -c codeman -n "__fish_codeman_using_subcommand wait" -l agent -d 'The profile to read with: a name or a TOML file [default: recognised from the screen]' -r
complete -c codeman -n "__fish_codeman_using_subcommand wait" -l json -d 'Print the whole verdict as one JSON object'
complete -c codeman -n "__fish_codeman_using_subcommand wait" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c codeman -n "__fish_codeman_using_subcommand run" -l tmux -d 'Watch the agent in this tmux pane, and leave it running' -r
complete -c codeman -n "__fish_codeman_using_subcommand run" -l prompt -d 'The task; it is the first prompt, and every kickstart restates it' -r
complete -c codeman -n "__fish_codeman_using_subcommand run" -l goal -d 'Work toward this goal until it is verified' -r -F
complete -c codeman -n "__fish_codeman_using_subcommand run" -l check -d 'A shell command that must exit 0: with --prompt it makes a goal, and with --tasks it holds for every task' -r
complete -c codeman -n "__fish_codeman_using_subcommand run" -l tasks -d 'Work through the tasks in this file, or folder of goal files, and commit each when it is verified' -r -F
complete -c codeman -n "__fish_codeman_using_subcommand run" -l only -d 'Take only the tasks with these ids' -r
complete -c codeman -n "__fish_codeman_using_subcommand run" -l jobs -d 'Work on this many tasks at once, each in a git worktree [default: 1]' -r
complete -c codeman -n "__fish_codeman_using_subcommand run" -l reserve -d 'Leave this share of each quota window unused, like 20%' -r
complete -c codeman -n "__fish_codeman_using_subcommand run" -l fallback -d 'The agent to carry on with while the one before is limited; repeat it for more' -r
complete -c codeman -n "__fish_codeman_using_subcommand run" -l until -d 'Begin no new work after this time of day, like 07:00, or after this RFC 3339 time' -r
complete -c codeman -n "__fish_codeman_using_subcommand run" -l record -d 'Save what the agent shows as an asciicast' -r -F
complete -c codeman -n "__fish_codeman_using_subcommand run" -l size -d 'The size of the agent\'s terminal when there is no real one [default: 120x40]' -r
complete -c codeman -n "__fish_codeman_using_subcommand run" -s L -l socket -d 'The tmux server: a name as for `tmux -L`, or a path as for `tmux -S` [default: by $TMUX]' -r
complete -c codeman -n "__fish_codeman_using_subcommand run" -l agent -d 'The profile to read with: a name or a TOML file [default: recognised from the screen]' -r
complete -c codeman -n "__fish_codeman_using_subcommand run" -l config -d 'Settings as TOML or JSON; repeat it for more, and later files win [default: codeman/config.toml in the XDG config folder]' -r -F
complete -c codeman -n "__fish_codeman_using_subcommand run" -l set -d 'Change one setting; repeat it for more' -r
complete -c codeman -n "__fish_codeman_using_subcommand run" -l preset -d 'Start from a preset; the files and --set still apply' -r -f -a "solo-work\t'One agent on one task, for an hour'
subagent-workflow\t'An agent that runs subagents: patient, for four hours'
team-lead\t'The lead of an agent team: very patient, for eight hours'
ralph-todo\t'Works through @fix_plan.md and says when it is done, for eight hours'
overnight-autonomous\t'Unattended for eight hours'"
complete -c codeman -n "__fish_codeman_using_subcommand run" -l branches -d 'Leave each task on a branch of its own, and do not move yours'
complete -c codeman -n "__fish_codeman_using_subcommand run" -l despite-failing-checks -d 'Begin with the tasks even if the shared checks already fail'
complete -c codeman -n "__fish_codeman_using_subcommand run" -l detach -d 'Carry on in a tmux session of its own, so that closing this terminal does not end the run'
complete -c codeman -n "__fish_codeman_using_subcommand run" -l dry-run -d 'Only watch, and say what would be typed'
complete -c codeman -n "__fish_codeman_using_subcommand run" -l fresh -d 'Start anew, even if the last run here did not finish'
complete -c codeman -n "__fish_codeman_using_subcommand run" -l json -d 'Print events as lines of JSON'
complete -c codeman -n "__fish_codeman_using_subcommand run" -l ai -d 'Ask an AI when the rules are unsure; this spends your quota'
complete -c codeman -n "__fish_codeman_using_subcommand run" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c codeman -n "__fish_codeman_using_subcommand tasks" -l run -d 'The run: its folder\'s name, its key, its id or its target [default: this folder\'s, or the only one]' -r
complete -c codeman -n "__fish_codeman_using_subcommand tasks" -l tmux -d 'The run on this tmux pane' -r
complete -c codeman -n "__fish_codeman_using_subcommand tasks" -s L -l socket -d 'The tmux server: a name as for `tmux -L`, or a path as for `tmux -S` [default: by $TMUX]' -r
complete -c codeman -n "__fish_codeman_using_subcommand tasks" -l json -d 'Print one JSON object a line'
complete -c codeman -n "__fish_codeman_using_subcommand tasks" -s h -l help -d 'Print help'
complete -c codeman -n "__fish_codeman_using_subcommand goal; and not __fish_seen_subcommand_from draft refine edit show pause resume cancel submit help" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c codeman -n "__fish_codeman_using_subcommand goal; and not __fish_seen_subcommand_from draft refine edit show pause resume cancel submit help" -f -a "draft" -d 'Make a goal from a sentence'
complete -c codeman -n "__fish_codeman_using_subcommand goal; and not __fish_seen_subcommand_from draft refine edit show pause resume cancel submit help" -f -a "refine" -d 'Have the agent look at the project and fill the draft in; the old text is kept as FILE.orig'
complete -c codeman -n "__fish_codeman_using_subcommand goal; and not __fish_seen_subcommand_from draft refine edit show pause resume cancel submit help" -f -a "edit" -d 'Open a goal in $VISUAL or $EDITOR until it is valid'
complete -c codeman -n "__fish_codeman_using_subcommand goal; and not __fish_seen_subcommand_from draft refine edit show pause resume cancel submit help" -f -a "show" -d 'Print a goal, and for a run its status and verdicts'
complete -c codeman -n "__fish_codeman_using_subcommand goal; and not __fish_seen_subcommand_from draft refine edit show pause resume cancel submit help" -f -a "pause" -d 'Hold the goal. From the run\'s own agent, this ends the run with the reason'
complete -c codeman -n "__fish_codeman_using_subcommand goal; and not __fish_seen_subcommand_from draft refine edit show pause resume cancel submit help" -f -a "resume" -d 'Carry on with a paused goal, or approve an edited one'
complete -c codeman -n "__fish_codeman_using_subcommand goal; and not __fish_seen_subcommand_from draft refine edit show pause resume cancel submit help" -f -a "cancel" -d 'Give the goal up, which ends the run'
complete -c codeman -n "__fish_codeman_using_subcommand goal; and not __fish_seen_subcommand_from draft refine edit show pause resume cancel submit help" -f -a "submit" -d 'Hand in a result for verification; meant for the agent'
complete -c codeman -n "__fish_codeman_using_subcommand goal; and not __fish_seen_subcommand_from draft refine edit show pause resume cancel submit help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c codeman -n "__fish_codeman_using_subcommand goal; and __fish_seen_subcommand_from draft" -l check -d 'A shell command that must exit 0; repeat it for more' -r
complete -c codeman -n "__fish_codeman_using_subcommand goal; and __fish_seen_subcommand_from draft" -s o -l output -d 'Write this new file instead of stdout' -r -F
complete -c codeman -n "__fish_codeman_using_subcommand goal; and __fish_seen_subcommand_from draft" -s h -l help -d 'Print help'
complete -c codeman -n "__fish_codeman_using_subcommand goal; and __fish_seen_subcommand_from refine" -l dir -d 'The folder with the work' -r -F
complete -c codeman -n "__fish_codeman_using_subcommand goal; and __fish_seen_subcommand_from refine" -l agent -d 'The profile to read with: a name or a TOML file [default: recognised from the screen]' -r
complete -c codeman -n "__fish_codeman_using_subcommand goal; and __fish_seen_subcommand_from refine" -l config -d 'Settings as TOML or JSON; repeat it for more, and later files win [default: codeman/config.toml in the XDG config folder]' -r -F
complete -c codeman -n "__fish_codeman_using_subcommand goal; and __fish_seen_subcommand_from refine" -l set -d 'Change one setting; repeat it for more' -r
complete -c codeman -n "__fish_codeman_using_subcommand goal; and __fish_seen_subcommand_from refine" -l preset -d 'Start from a preset; the files and --set still apply' -r -f -a "solo-work\t'One agent on one task, for an hour'
subagent-workflow\t'An agent that runs subagents: patient, for four hours'
team-lead\t'The lead of an agent team: very patient, for eight hours'
ralph-todo\t'Works through @fix_plan.md and says when it is done, for eight hours'
overnight-autonomous\t'Unattended for eight hours'"
complete -c codeman -n "__fish_codeman_using_subcommand goal; and __fish_seen_subcommand_from refine" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c codeman -n "__fish_codeman_using_subcommand goal; and __fish_seen_subcommand_from edit" -l run -d 'The run: its folder\'s name, its key, its id or its target [default: this folder\'s, or the only one]' -r
complete -c codeman -n "__fish_codeman_using_subcommand goal; and __fish_seen_subcommand_from edit" -l tmux -d 'The run on this tmux pane' -r
complete -c codeman -n "__fish_codeman_using_subcommand goal; and __fish_seen_subcommand_from edit" -s L -l socket -d 'The tmux server: a name as for `tmux -L`, or a path as for `tmux -S` [default: by $TMUX]' -r
complete -c codeman -n "__fish_codeman_using_subcommand goal; and __fish_seen_subcommand_from edit" -s h -l help -d 'Print help'
complete -c codeman -n "__fish_codeman_using_subcommand goal; and __fish_seen_subcommand_from show" -l run -d 'The run: its folder\'s name, its key, its id or its target [default: this folder\'s, or the only one]' -r
complete -c codeman -n "__fish_codeman_using_subcommand goal; and __fish_seen_subcommand_from show" -l tmux -d 'The run on this tmux pane' -r
complete -c codeman -n "__fish_codeman_using_subcommand goal; and __fish_seen_subcommand_from show" -s L -l socket -d 'The tmux server: a name as for `tmux -L`, or a path as for `tmux -S` [default: by $TMUX]' -r
complete -c codeman -n "__fish_codeman_using_subcommand goal; and __fish_seen_subcommand_from show" -l json -d 'Print one JSON object'
complete -c codeman -n "__fish_codeman_using_subcommand goal; and __fish_seen_subcommand_from show" -s h -l help -d 'Print help'
complete -c codeman -n "__fish_codeman_using_subcommand goal; and __fish_seen_subcommand_from pause" -l run -d 'The run: its folder\'s name, its key, its id or its target [default: this folder\'s, or the only one]' -r
complete -c codeman -n "__fish_codeman_using_subcommand goal; and __fish_seen_subcommand_from pause" -l tmux -d 'The run on this tmux pane' -r
complete -c codeman -n "__fish_codeman_using_subcommand goal; and __fish_seen_subcommand_from pause" -s L -l socket -d 'The tmux server: a name as for `tmux -L`, or a path as for `tmux -S` [default: by $TMUX]' -r
complete -c codeman -n "__fish_codeman_using_subcommand goal; and __fish_seen_subcommand_from pause" -s h -l help -d 'Print help'
complete -c codeman -n "__fish_codeman_using_subcommand goal; and __fish_seen_subcommand_from resume" -l run -d 'The run: its folder\'s name, its key, its id or its target [default: this folder\'s, or the only one]' -r
complete -c codeman -n "__fish_codeman_using_subcommand goal; and __fish_seen_subcommand_from resume" -l tmux -d 'The run on this tmux pane' -r
complete -c codeman -n "__fish_codeman_using_subcommand goal; and __fish_seen_subcommand_from resume" -s L -l socket -d 'The tmux server: a name as for `tmux -L`, or a path as for `tmux -S` [default: by $TMUX]' -r
complete -c codeman -n "__fish_codeman_using_subcommand goal; and __fish_seen_subcommand_from resume" -s h -l help -d 'Print help'
complete -c codeman -n "__fish_codeman_using_subcommand goal; and __fish_seen_subcommand_from cancel" -l run -d 'The run: its folder\'s name, its key, its id or its target [default: this folder\'s, or the only one]' -r
complete -c codeman -n "__fish_codeman_using_subcommand goal; and __fish_seen_subcommand_from cancel" -l tmux -d 'The run on this tmux pane' -r
complete -c codeman -n "__fish_codeman_using_subcommand goal; and __fish_seen_subcommand_from cancel" -s L -l socket -d 'The tmux server: a name as for `tmux -L`, or a path as for `tmux -S` [default: by $TMUX]' -r
complete -c codeman -n "__fish_codeman_using_subcommand goal; and __fish_seen_subcommand_from cancel" -s h -l help -d 'Print help'
complete -c codeman -n "__fish_codeman_using_subcommand goal; and __fish_seen_subcommand_from submit" -l run -d 'The run: its folder\'s name, its key, its id or its target [default: this folder\'s, or the only one]' -r
complete -c codeman -n "__fish_codeman_using_subcommand goal; and __fish_seen_subcommand_from submit" -l tmux -d 'The run on this tmux pane' -r
complete -c codeman -n "__fish_codeman_using_subcommand goal; and __fish_seen_subcommand_from submit" -s L -l socket -d 'The tmux server: a name as for `tmux -L`, or a path as for `tmux -S` [default: by $TMUX]' -r
complete -c codeman -n "__fish_codeman_using_subcommand goal; and __fish_seen_subcommand_from submit" -s h -l help -d 'Print help'
complete -c codeman -n "__fish_codeman_using_subcommand goal; and __fish_seen_subcommand_from help" -f -a "draft" -d 'Make a goal from a sentence'
complete -c codeman -n "__fish_codeman_using_subcommand goal; and __fish_seen_subcommand_from help" -f -a "refine" -d 'Have the agent look at the project and fill the draft in; the old text is kept as FILE.orig'
complete -c codeman -n "__fish_codeman_using_subcommand goal; and __fish_seen_subcommand_from help" -f -a "edit" -d 'Open a goal in $VISUAL or $EDITOR until it is valid'
complete -c codeman -n "__fish_codeman_using_subcommand goal; and __fish_seen_subcommand_from help" -f -a "show" -d 'Print a goal, and for a run its status and verdicts'
complete -c codeman -n "__fish_codeman_using_subcommand goal; and __fish_seen_subcommand_from help" -f -a "pause" -d 'Hold the goal. From the run\'s own agent, this ends the run with the reason'
complete -c codeman -n "__fish_codeman_using_subcommand goal; and __fish_seen_subcommand_from help" -f -a "resume" -d 'Carry on with a paused goal, or approve an edited one'
complete -c codeman -n "__fish_codeman_using_subcommand goal; and __fish_seen_subcommand_from help" -f -a "cancel" -d 'Give the goal up, which ends the run'
complete -c codeman -n "__fish_codeman_using_subcommand goal; and __fish_seen_subcommand_from help" -f -a "submit" -d 'Hand in a result for verification; meant for the agent'
complete -c codeman -n "__fish_codeman_using_subcommand goal; and __fish_seen_subcommand_from help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c codeman -n "__fish_codeman_using_subcommand verify" -l base -d 'Judge the change from this commit to the work tree: its contents, and what it does to the tests' -r
complete -c codeman -n "__fish_codeman_using_subcommand verify" -l result -d 'The worker\'s own account, which the verifier gets as data' -r
complete -c codeman -n "__fish_codeman_using_subcommand verify" -l dir -d 'The folder with the work' -r -F
complete -c codeman -n "__fish_codeman_using_subcommand verify" -l agent -d 'The profile to read with: a name or a TOML file [default: recognised from the screen]' -r
complete -c codeman -n "__fish_codeman_using_subcommand verify" -l config -d 'Settings as TOML or JSON; repeat it for more, and later files win [default: codeman/config.toml in the XDG config folder]' -r -F
complete -c codeman -n "__fish_codeman_using_subcommand verify" -l set -d 'Change one setting; repeat it for more' -r
complete -c codeman -n "__fish_codeman_using_subcommand verify" -l preset -d 'Start from a preset; the files and --set still apply' -r -f -a "solo-work\t'One agent on one task, for an hour'
subagent-workflow\t'An agent that runs subagents: patient, for four hours'
team-lead\t'The lead of an agent team: very patient, for eight hours'
ralph-todo\t'Works through @fix_plan.md and says when it is done, for eight hours'
overnight-autonomous\t'Unattended for eight hours'"
complete -c codeman -n "__fish_codeman_using_subcommand verify" -l json -d 'Print one JSON object'
complete -c codeman -n "__fish_codeman_using_subcommand verify" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c codeman -n "__fish_codeman_using_subcommand status" -l run -d 'The run: its folder\'s name, its key, its id or its target [default: this folder\'s, or the only one]' -r
complete -c codeman -n "__fish_codeman_using_subcommand status" -l tmux -d 'The run on this tmux pane' -r
complete -c codeman -n "__fish_codeman_using_subcommand status" -s L -l socket -d 'The tmux server: a name as for `tmux -L`, or a path as for `tmux -S` [default: by $TMUX]' -r
complete -c codeman -n "__fish_codeman_using_subcommand status" -l watch -d 'Show a live view, with keys to attach, answer, pause and stop'
complete -c codeman -n "__fish_codeman_using_subcommand status" -l all -d 'List every run of the last 30 days, one to a line, with the key that picks it'
complete -c codeman -n "__fish_codeman_using_subcommand status" -l json -d 'Print a JSON array'
complete -c codeman -n "__fish_codeman_using_subcommand status" -l short -d 'Print the unfinished runs on one line, for a status bar'
complete -c codeman -n "__fish_codeman_using_subcommand status" -s h -l help -d 'Print help'
complete -c codeman -n "__fish_codeman_using_subcommand attach" -l run -d 'The run: its folder\'s name, its key, its id or its target [default: this folder\'s, or the only one]' -r
complete -c codeman -n "__fish_codeman_using_subcommand attach" -l tmux -d 'The run on this tmux pane' -r
complete -c codeman -n "__fish_codeman_using_subcommand attach" -s L -l socket -d 'The tmux server: a name as for `tmux -L`, or a path as for `tmux -S` [default: by $TMUX]' -r
complete -c codeman -n "__fish_codeman_using_subcommand attach" -l line -d 'Only print the line that a detached run shows at the bottom of its session'
complete -c codeman -n "__fish_codeman_using_subcommand attach" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c codeman -n "__fish_codeman_using_subcommand answer" -l run -d 'The run: its folder\'s name, its key, its id or its target [default: this folder\'s, or the only one]' -r
complete -c codeman -n "__fish_codeman_using_subcommand answer" -l job -d 'The job, in a run with --jobs [default: the only one with a dialog]' -r
complete -c codeman -n "__fish_codeman_using_subcommand answer" -l tmux -d 'The agent in this tmux pane, with or without a run' -r
complete -c codeman -n "__fish_codeman_using_subcommand answer" -l dialog -d 'Answer the dialog with this fingerprint, in place of the one that was shown last' -r
complete -c codeman -n "__fish_codeman_using_subcommand answer" -s L -l socket -d 'The tmux server: a name as for `tmux -L`, or a path as for `tmux -S` [default: by $TMUX]' -r
complete -c codeman -n "__fish_codeman_using_subcommand answer" -l agent -d 'The profile to read with: a name or a TOML file [default: recognised from the screen]' -r
complete -c codeman -n "__fish_codeman_using_subcommand answer" -l text -d 'Take the answer as text, even if it is a number or a row\'s label'
complete -c codeman -n "__fish_codeman_using_subcommand answer" -l json -d 'Print the dialog as one JSON object'
complete -c codeman -n "__fish_codeman_using_subcommand answer" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c codeman -n "__fish_codeman_using_subcommand ctl" -l note -d 'For reject and retry: what the task\'s next attempt is told, such as the answer to its question' -r
complete -c codeman -n "__fish_codeman_using_subcommand ctl" -l job -d 'For say: tell only this job\'s agent [default: every job\'s]' -r
complete -c codeman -n "__fish_codeman_using_subcommand ctl" -l run -d 'The run: its folder\'s name, its key, its id or its target [default: this folder\'s, or the only one]' -r
complete -c codeman -n "__fish_codeman_using_subcommand ctl" -l tmux -d 'The run on this tmux pane' -r
complete -c codeman -n "__fish_codeman_using_subcommand ctl" -s L -l socket -d 'The tmux server: a name as for `tmux -L`, or a path as for `tmux -S` [default: by $TMUX]' -r
complete -c codeman -n "__fish_codeman_using_subcommand ctl" -l after-turn -d 'For stop: let the turn end and the hand-off be written first'
complete -c codeman -n "__fish_codeman_using_subcommand ctl" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c codeman -n "__fish_codeman_using_subcommand report" -l run -d 'The run: its folder\'s name, its key, its id or its target [default: this folder\'s, or the only one]' -r
complete -c codeman -n "__fish_codeman_using_subcommand report" -l tmux -d 'The run on this tmux pane' -r
complete -c codeman -n "__fish_codeman_using_subcommand report" -s L -l socket -d 'The tmux server: a name as for `tmux -L`, or a path as for `tmux -S` [default: by $TMUX]' -r
complete -c codeman -n "__fish_codeman_using_subcommand report" -l json -d 'Print one JSON object, with every task and cycle'
complete -c codeman -n "__fish_codeman_using_subcommand report" -l html -d 'Print a web page with charts and diffs, as one file that loads nothing'
complete -c codeman -n "__fish_codeman_using_subcommand report" -s h -l help -d 'Print help'
complete -c codeman -n "__fish_codeman_using_subcommand doctor" -s L -l socket -d 'The tmux server: a name as for `tmux -L`, or a path as for `tmux -S` [default: by $TMUX]' -r
complete -c codeman -n "__fish_codeman_using_subcommand doctor" -l config -d 'Settings as TOML or JSON; repeat it for more, and later files win [default: codeman/config.toml in the XDG config folder]' -r -F
complete -c codeman -n "__fish_codeman_using_subcommand doctor" -l set -d 'Change one setting; repeat it for more' -r
complete -c codeman -n "__fish_codeman_using_subcommand doctor" -l preset -d 'Start from a preset; the files and --set still apply' -r -f -a "solo-work\t'One agent on one task, for an hour'
subagent-workflow\t'An agent that runs subagents: patient, for four hours'
team-lead\t'The lead of an agent team: very patient, for eight hours'
ralph-todo\t'Works through @fix_plan.md and says when it is done, for eight hours'
overnight-autonomous\t'Unattended for eight hours'"
complete -c codeman -n "__fish_codeman_using_subcommand doctor" -l json -d 'Print each finding as a line of JSON'
complete -c codeman -n "__fish_codeman_using_subcommand doctor" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c codeman -n "__fish_codeman_using_subcommand settings" -l config -d 'Settings as TOML or JSON; repeat it for more, and later files win [default: codeman/config.toml in the XDG config folder]' -r -F
complete -c codeman -n "__fish_codeman_using_subcommand settings" -l set -d 'Change one setting; repeat it for more' -r
complete -c codeman -n "__fish_codeman_using_subcommand settings" -l preset -d 'Start from a preset; the files and --set still apply' -r -f -a "solo-work\t'One agent on one task, for an hour'
subagent-workflow\t'An agent that runs subagents: patient, for four hours'
team-lead\t'The lead of an agent team: very patient, for eight hours'
ralph-todo\t'Works through @fix_plan.md and says when it is done, for eight hours'
overnight-autonomous\t'Unattended for eight hours'"
complete -c codeman -n "__fish_codeman_using_subcommand settings" -l json -d 'Print JSON instead of TOML'
complete -c codeman -n "__fish_codeman_using_subcommand settings" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c codeman -n "__fish_codeman_using_subcommand profile; and not __fish_seen_subcommand_from list show print test save help" -s h -l help -d 'Print help'
complete -c codeman -n "__fish_codeman_using_subcommand profile; and not __fish_seen_subcommand_from list show print test save help" -f -a "list" -d 'Print each profile\'s name and where it comes from; the default'
complete -c codeman -n "__fish_codeman_using_subcommand profile; and not __fish_seen_subcommand_from list show print test save help" -f -a "show" -d 'Print a profile as TOML, merged with the one that it extends'
complete -c codeman -n "__fish_codeman_using_subcommand profile; and not __fish_seen_subcommand_from list show print test save help" -f -a "print" -d 'Print a profile as TOML, merged with the one that it extends'
complete -c codeman -n "__fish_codeman_using_subcommand profile; and not __fish_seen_subcommand_from list show print test save help" -f -a "test" -d 'Read folders of labelled screens; exits 1 if one is misread'
complete -c codeman -n "__fish_codeman_using_subcommand profile; and not __fish_seen_subcommand_from list show print test save help" -f -a "save" -d 'Save a pane with its label and codeman\'s explanation, for a test or a bug report'
complete -c codeman -n "__fish_codeman_using_subcommand profile; and not __fish_seen_subcommand_from list show print test save help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c codeman -n "__fish_codeman_using_subcommand profile; and __fish_seen_subcommand_from list" -s h -l help -d 'Print help'
complete -c codeman -n "__fish_codeman_using_subcommand profile; and __fish_seen_subcommand_from show" -s h -l help -d 'Print help'
complete -c codeman -n "__fish_codeman_using_subcommand profile; and __fish_seen_subcommand_from print" -s h -l help -d 'Print help'
complete -c codeman -n "__fish_codeman_using_subcommand profile; and __fish_seen_subcommand_from test" -l agent -d 'The profile to read with: a name or a TOML file [default: recognised from the screen]' -r
complete -c codeman -n "__fish_codeman_using_subcommand profile; and __fish_seen_subcommand_from test" -s h -l help -d 'Print help'
complete -c codeman -n "__fish_codeman_using_subcommand profile; and __fish_seen_subcommand_from save" -l tmux -d 'The pane' -r
complete -c codeman -n "__fish_codeman_using_subcommand profile; and __fish_seen_subcommand_from save" -l state -d 'The state that the agent is really in' -r -f -a "working\t''
idle\t''
blocked\t''
limited\t''
error\t''
exited\t''
unknown\t''"
complete -c codeman -n "__fish_codeman_using_subcommand profile; and __fish_seen_subcommand_from save" -l kind -d 'The kind of dialog, limit or error' -r -f -a "plan\t''
permission\t''
question\t''
trust\t''
menu\t''
quota\t''
api\t''
auth\t''
billing\t''
context\t''"
complete -c codeman -n "__fish_codeman_using_subcommand profile; and __fish_seen_subcommand_from save" -l dir -d 'The folder of screens, made if missing' -r -F
complete -c codeman -n "__fish_codeman_using_subcommand profile; and __fish_seen_subcommand_from save" -s L -l socket -d 'The tmux server: a name as for `tmux -L`, or a path as for `tmux -S` [default: by $TMUX]' -r
complete -c codeman -n "__fish_codeman_using_subcommand profile; and __fish_seen_subcommand_from save" -l agent -d 'The profile to read with: a name or a TOML file [default: recognised from the screen]' -r
complete -c codeman -n "__fish_codeman_using_subcommand profile; and __fish_seen_subcommand_from save" -l draft -d 'A person\'s text is in the input box'
complete -c codeman -n "__fish_codeman_using_subcommand profile; and __fish_seen_subcommand_from save" -s h -l help -d 'Print help'
complete -c codeman -n "__fish_codeman_using_subcommand profile; and __fish_seen_subcommand_from help" -f -a "list" -d 'Print each profile\'s name and where it comes from; the default'
complete -c codeman -n "__fish_codeman_using_subcommand profile; and __fish_seen_subcommand_from help" -f -a "show" -d 'Print a profile as TOML, merged with the one that it extends'
complete -c codeman -n "__fish_codeman_using_subcommand profile; and __fish_seen_subcommand_from help" -f -a "test" -d 'Read folders of labelled screens; exits 1 if one is misread'
complete -c codeman -n "__fish_codeman_using_subcommand profile; and __fish_seen_subcommand_from help" -f -a "save" -d 'Save a pane with its label and codeman\'s explanation, for a test or a bug report'
complete -c codeman -n "__fish_codeman_using_subcommand profile; and __fish_seen_subcommand_from help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c codeman -n "__fish_codeman_using_subcommand hook" -l file -d 'The agent\'s settings file [default: the user\'s own]' -r -F
complete -c codeman -n "__fish_codeman_using_subcommand hook" -l agent -d 'The profile to read with: a name or a TOML file [default: recognised from the screen]' -r
complete -c codeman -n "__fish_codeman_using_subcommand hook" -l status-line -d 'Also add a status line, which tells a run the cost and the quota, and goes on showing your own'
complete -c codeman -n "__fish_codeman_using_subcommand hook" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c codeman -n "__fish_codeman_using_subcommand generate; and not __fish_seen_subcommand_from man completions schema help" -s h -l help -d 'Print help'
complete -c codeman -n "__fish_codeman_using_subcommand generate; and not __fish_seen_subcommand_from man completions schema help" -f -a "man" -d 'Write a man page for each command'
complete -c codeman -n "__fish_codeman_using_subcommand generate; and not __fish_seen_subcommand_from man completions schema help" -f -a "completions" -d 'Print the completion script for a shell'
complete -c codeman -n "__fish_codeman_using_subcommand generate; and not __fish_seen_subcommand_from man completions schema help" -f -a "schema" -d 'Print the JSON Schema of a format'
complete -c codeman -n "__fish_codeman_using_subcommand generate; and not __fish_seen_subcommand_from man completions schema help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c codeman -n "__fish_codeman_using_subcommand generate; and __fish_seen_subcommand_from man" -s h -l help -d 'Print help'
complete -c codeman -n "__fish_codeman_using_subcommand generate; and __fish_seen_subcommand_from completions" -s h -l help -d 'Print help'
complete -c codeman -n "__fish_codeman_using_subcommand generate; and __fish_seen_subcommand_from schema" -s h -l help -d 'Print help'
complete -c codeman -n "__fish_codeman_using_subcommand generate; and __fish_seen_subcommand_from help" -f -a "man" -d 'Write a man page for each command'
complete -c codeman -n "__fish_codeman_using_subcommand generate; and __fish_seen_subcommand_from help" -f -a "completions" -d 'Print the completion script for a shell'
complete -c codeman -n "__fish_codeman_using_subcommand generate; and __fish_seen_subcommand_from help" -f -a "schema" -d 'Print the JSON Schema of a format'
complete -c codeman -n "__fish_codeman_using_subcommand generate; and __fish_seen_subcommand_from help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c codeman -n "__fish_codeman_using_subcommand exec" -l timeout -d 'After this long, send TERM to all that it started, and KILL 2s later' -r
complete -c codeman -n "__fish_codeman_using_subcommand exec" -l dir -d 'Run it in this folder' -r -F
complete -c codeman -n "__fish_codeman_using_subcommand exec" -l lock -d 'Hold this folder, with all above and below it, against other runs and commands' -r -F
complete -c codeman -n "__fish_codeman_using_subcommand exec" -l lock-wait -d 'How long to wait for the lock; 0 tries once' -r
complete -c codeman -n "__fish_codeman_using_subcommand exec" -l config -d 'Settings as TOML or JSON; repeat it for more, and later files win [default: codeman/config.toml in the XDG config folder]' -r -F
complete -c codeman -n "__fish_codeman_using_subcommand exec" -l set -d 'Change one setting; repeat it for more' -r
complete -c codeman -n "__fish_codeman_using_subcommand exec" -l preset -d 'Start from a preset; the files and --set still apply' -r -f -a "solo-work\t'One agent on one task, for an hour'
subagent-workflow\t'An agent that runs subagents: patient, for four hours'
team-lead\t'The lead of an agent team: very patient, for eight hours'
ralph-todo\t'Works through @fix_plan.md and says when it is done, for eight hours'
overnight-autonomous\t'Unattended for eight hours'"
complete -c codeman -n "__fish_codeman_using_subcommand exec" -l shell -d 'Take COMMAND as one line for sh'
complete -c codeman -n "__fish_codeman_using_subcommand exec" -l keep-background -d 'Spare the processes that it leaves behind when it ends by itself'
complete -c codeman -n "__fish_codeman_using_subcommand exec" -l json -d 'Print the outcome as one JSON object'
complete -c codeman -n "__fish_codeman_using_subcommand exec" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c codeman -n "__fish_codeman_using_subcommand locks" -l force -d 'Take away the locks on, above and below this folder, and print them; their processes run on' -r -F
complete -c codeman -n "__fish_codeman_using_subcommand locks" -l json -d 'Print one JSON object a line'
complete -c codeman -n "__fish_codeman_using_subcommand locks" -s h -l help -d 'Print help'
complete -c codeman -n "__fish_codeman_using_subcommand help; and not __fish_seen_subcommand_from detect classify check-plan step replay send wait run tasks goal verify status attach answer ctl report doctor settings profile hook generate exec locks help" -f -a "detect"
complete -c codeman -n "__fish_codeman_using_subcommand help; and not __fish_seen_subcommand_from detect classify check-plan step replay send wait run tasks goal verify status attach answer ctl report doctor settings profile hook generate exec locks help" -f -a "classify"
complete -c codeman -n "__fish_codeman_using_subcommand help; and not __fish_seen_subcommand_from detect classify check-plan step replay send wait run tasks goal verify status attach answer ctl report doctor settings profile hook generate exec locks help" -f -a "check-plan"
complete -c codeman -n "__fish_codeman_using_subcommand help; and not __fish_seen_subcommand_from detect classify check-plan step replay send wait run tasks goal verify status attach answer ctl report doctor settings profile hook generate exec locks help" -f -a "step"
complete -c codeman -n "__fish_codeman_using_subcommand help; and not __fish_seen_subcommand_from detect classify check-plan step replay send wait run tasks goal verify status attach answer ctl report doctor settings profile hook generate exec locks help" -f -a "replay"
complete -c codeman -n "__fish_codeman_using_subcommand help; and not __fish_seen_subcommand_from detect classify check-plan step replay send wait run tasks goal verify status attach answer ctl report doctor settings profile hook generate exec locks help" -f -a "send"
complete -c codeman -n "__fish_codeman_using_subcommand help; and not __fish_seen_subcommand_from detect classify check-plan step replay send wait run tasks goal verify status attach answer ctl report doctor settings profile hook generate exec locks help" -f -a "wait"
complete -c codeman -n "__fish_codeman_using_subcommand help; and not __fish_seen_subcommand_from detect classify check-plan step replay send wait run tasks goal verify status attach answer ctl report doctor settings profile hook generate exec locks help" -f -a "run"
complete -c codeman -n "__fish_codeman_using_subcommand help; and not __fish_seen_subcommand_from detect classify check-plan step replay send wait run tasks goal verify status attach answer ctl report doctor settings profile hook generate exec locks help" -f -a "tasks"
complete -c codeman -n "__fish_codeman_using_subcommand help; and not __fish_seen_subcommand_from detect classify check-plan step replay send wait run tasks goal verify status attach answer ctl report doctor settings profile hook generate exec locks help" -f -a "goal"
complete -c codeman -n "__fish_codeman_using_subcommand help; and not __fish_seen_subcommand_from detect classify check-plan step replay send wait run tasks goal verify status attach answer ctl report doctor settings profile hook generate exec locks help" -f -a "verify"
complete -c codeman -n "__fish_codeman_using_subcommand help; and not __fish_seen_subcommand_from detect classify check-plan step replay send wait run tasks goal verify status attach answer ctl report doctor settings profile hook generate exec locks help" -f -a "status"
complete -c codeman -n "__fish_codeman_using_subcommand help; and not __fish_seen_subcommand_from detect classify check-plan step replay send wait run tasks goal verify status attach answer ctl report doctor settings profile hook generate exec locks help" -f -a "attach"
complete -c codeman -n "__fish_codeman_using_subcommand help; and not __fish_seen_subcommand_from detect classify check-plan step replay send wait run tasks goal verify status attach answer ctl report doctor settings profile hook generate exec locks help" -f -a "answer"
complete -c codeman -n "__fish_codeman_using_subcommand help; and not __fish_seen_subcommand_from detect classify check-plan step replay send wait run tasks goal verify status attach answer ctl report doctor settings profile hook generate exec locks help" -f -a "ctl"
complete -c codeman -n "__fish_codeman_using_subcommand help; and not __fish_seen_subcommand_from detect classify check-plan step replay send wait run tasks goal verify status attach answer ctl report doctor settings profile hook generate exec locks help" -f -a "report"
complete -c codeman -n "__fish_codeman_using_subcommand help; and not __fish_seen_subcommand_from detect classify check-plan step replay send wait run tasks goal verify status attach answer ctl report doctor settings profile hook generate exec locks help" -f -a "doctor"
complete -c codeman -n "__fish_codeman_using_subcommand help; and not __fish_seen_subcommand_from detect classify check-plan step replay send wait run tasks goal verify status attach answer ctl report doctor settings profile hook generate exec locks help" -f -a "settings"
complete -c codeman -n "__fish_codeman_using_subcommand help; and not __fish_seen_subcommand_from detect classify check-plan step replay send wait run tasks goal verify status attach answer ctl report doctor settings profile hook generate exec locks help" -f -a "profile"
complete -c codeman -n "__fish_codeman_using_subcommand help; and not __fish_seen_subcommand_from detect classify check-plan step replay send wait run tasks goal verify status attach answer ctl report doctor settings profile hook generate exec locks help" -f -a "hook"
complete -c codeman -n "__fish_codeman_using_subcommand help; and not __fish_seen_subcommand_from detect classify check-plan step replay send wait run tasks goal verify status attach answer ctl report doctor settings profile hook generate exec locks help" -f -a "generate"
complete -c codeman -n "__fish_codeman_using_subcommand help; and not __fish_seen_subcommand_from detect classify check-plan step replay send wait run tasks goal verify status attach answer ctl report doctor settings profile hook generate exec locks help" -f -a "exec"
complete -c codeman -n "__fish_codeman_using_subcommand help; and not __fish_seen_subcommand_from detect classify check-plan step replay send wait run tasks goal verify status attach answer ctl report doctor settings profile hook generate exec locks help" -f -a "locks"
complete -c codeman -n "__fish_codeman_using_subcommand help; and not __fish_seen_subcommand_from detect classify check-plan step replay send wait run tasks goal verify status attach answer ctl report doctor settings profile hook generate exec locks help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
