# A reply that is longer than the pane is read back whole.
# shellcheck source=common.sh
source ~/rig/scenes/common.sh

director <<'END'
order(say="\n\n".join(f"Paragraph {number} of the answer." for number in range(1, 201)), seconds=1)
END
start_agent "${AGENT:?}"
codeman send --tmux agent 'Tell me all'
eventually 60 shows 'Paragraph 200 of'
codeman wait --tmux agent --timeout 60s
codeman detect --tmux agent --reply >~/out/reply
