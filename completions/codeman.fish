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
complete -c codeman -n "__fish_codeman_needs_command" -f -a "step" -d 'Feeds events to the respawn machine, and prints its next state and actions'
complete -c codeman -n "__fish_codeman_needs_command" -f -a "settings" -d 'Prints the settings in force, as a file that --config takes'
complete -c codeman -n "__fish_codeman_needs_command" -f -a "detect" -d 'Say what state an agent is in at the end of a terminal log'
complete -c codeman -n "__fish_codeman_needs_command" -f -a "exec" -d 'Run a command with bounded time and output, as codeman runs its own checks'
complete -c codeman -n "__fish_codeman_needs_command" -f -a "locks" -d 'List who holds or awaits a folder, or take a lock away'
complete -c codeman -n "__fish_codeman_needs_command" -f -a "generate" -d 'Make man pages, shell completions or JSON Schemas'
complete -c codeman -n "__fish_codeman_needs_command" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c codeman -n "__fish_codeman_using_subcommand step" -l state -d 'Keeps the state in this file, which is made if it is missing' -r -F
complete -c codeman -n "__fish_codeman_using_subcommand step" -l now -d 'The time of an event that has no `at` [default: the clock]' -r
complete -c codeman -n "__fish_codeman_using_subcommand step" -l config -d 'Settings as TOML or JSON [default: codeman/config.toml in the XDG config folder]' -r -F
complete -c codeman -n "__fish_codeman_using_subcommand step" -l set -d 'Changes one setting; repeat it for more' -r
complete -c codeman -n "__fish_codeman_using_subcommand step" -l preset -d 'Starts from a preset; the file and --set still apply' -r -f -a "solo-work\t'One agent on one task, for an hour'
subagent-workflow\t'An agent that runs subagents: patient, for four hours'
team-lead\t'The lead of an agent team: very patient, for eight hours'
ralph-todo\t'Works through @fix_plan.md and says when it is done, for eight hours'
overnight-autonomous\t'Unattended for eight hours'"
complete -c codeman -n "__fish_codeman_using_subcommand step" -l ai -d 'Turns the AI checks on for unsure screens; whoever reads the actions must run them'
complete -c codeman -n "__fish_codeman_using_subcommand step" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c codeman -n "__fish_codeman_using_subcommand settings" -l config -d 'Settings as TOML or JSON [default: codeman/config.toml in the XDG config folder]' -r -F
complete -c codeman -n "__fish_codeman_using_subcommand settings" -l set -d 'Changes one setting; repeat it for more' -r
complete -c codeman -n "__fish_codeman_using_subcommand settings" -l preset -d 'Starts from a preset; the file and --set still apply' -r -f -a "solo-work\t'One agent on one task, for an hour'
subagent-workflow\t'An agent that runs subagents: patient, for four hours'
team-lead\t'The lead of an agent team: very patient, for eight hours'
ralph-todo\t'Works through @fix_plan.md and says when it is done, for eight hours'
overnight-autonomous\t'Unattended for eight hours'"
complete -c codeman -n "__fish_codeman_using_subcommand settings" -l json -d 'Prints JSON instead of TOML'
complete -c codeman -n "__fish_codeman_using_subcommand settings" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c codeman -n "__fish_codeman_using_subcommand detect" -l agent -d 'The profile to read with: a name or a TOML file [default: recognised from the screen]' -r
complete -c codeman -n "__fish_codeman_using_subcommand detect" -l size -d 'The terminal\'s size [default: what the log states or suggests]' -r
complete -c codeman -n "__fish_codeman_using_subcommand detect" -l now -d 'The time at the end of the log, for reset times [default: an asciicast\'s own, else the clock]' -r
complete -c codeman -n "__fish_codeman_using_subcommand detect" -l json -d 'Print the whole verdict as one JSON object'
complete -c codeman -n "__fish_codeman_using_subcommand detect" -l explain -d 'Show the rule and the rows behind the verdict'
complete -c codeman -n "__fish_codeman_using_subcommand detect" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c codeman -n "__fish_codeman_using_subcommand exec" -l timeout -d 'After this long, send TERM to all that it started, and KILL 2s later' -r
complete -c codeman -n "__fish_codeman_using_subcommand exec" -l dir -d 'Run it in this folder' -r -F
complete -c codeman -n "__fish_codeman_using_subcommand exec" -l lock -d 'Hold this folder, with all above and below it, against other runs and commands' -r -F
complete -c codeman -n "__fish_codeman_using_subcommand exec" -l lock-wait -d 'How long to wait for the lock; 0 tries once' -r
complete -c codeman -n "__fish_codeman_using_subcommand exec" -l config -d 'Settings as TOML or JSON [default: codeman/config.toml in the XDG config folder]' -r -F
complete -c codeman -n "__fish_codeman_using_subcommand exec" -l set -d 'Changes one setting; repeat it for more' -r
complete -c codeman -n "__fish_codeman_using_subcommand exec" -l preset -d 'Starts from a preset; the file and --set still apply' -r -f -a "solo-work\t'One agent on one task, for an hour'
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
complete -c codeman -n "__fish_codeman_using_subcommand help; and not __fish_seen_subcommand_from step settings detect exec locks generate help" -f -a "step" -d 'Feeds events to the respawn machine, and prints its next state and actions'
complete -c codeman -n "__fish_codeman_using_subcommand help; and not __fish_seen_subcommand_from step settings detect exec locks generate help" -f -a "settings" -d 'Prints the settings in force, as a file that --config takes'
complete -c codeman -n "__fish_codeman_using_subcommand help; and not __fish_seen_subcommand_from step settings detect exec locks generate help" -f -a "detect" -d 'Say what state an agent is in at the end of a terminal log'
complete -c codeman -n "__fish_codeman_using_subcommand help; and not __fish_seen_subcommand_from step settings detect exec locks generate help" -f -a "exec" -d 'Run a command with bounded time and output, as codeman runs its own checks'
complete -c codeman -n "__fish_codeman_using_subcommand help; and not __fish_seen_subcommand_from step settings detect exec locks generate help" -f -a "locks" -d 'List who holds or awaits a folder, or take a lock away'
complete -c codeman -n "__fish_codeman_using_subcommand help; and not __fish_seen_subcommand_from step settings detect exec locks generate help" -f -a "generate" -d 'Make man pages, shell completions or JSON Schemas'
complete -c codeman -n "__fish_codeman_using_subcommand help; and not __fish_seen_subcommand_from step settings detect exec locks generate help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c codeman -n "__fish_codeman_using_subcommand help; and __fish_seen_subcommand_from generate" -f -a "man" -d 'Write a man page for each command'
complete -c codeman -n "__fish_codeman_using_subcommand help; and __fish_seen_subcommand_from generate" -f -a "completions" -d 'Print the completion script for a shell'
complete -c codeman -n "__fish_codeman_using_subcommand help; and __fish_seen_subcommand_from generate" -f -a "schema" -d 'Print the JSON Schema of a format'
