# The agent that the arguments start is in the middle of a long command when its run ends: once by `ctl stop`, and once by KILL.
# shellcheck source=common.sh
source ~/rig/scenes/common.sh

echo 'setsid sleep 287 </dev/null >/dev/null 2>&1 & sleep 288' >~/long
leftovers() { pgrep -af "sleep 28[78]|(^|/)$1( |$)" | grep -v leftovers.sh; }
none_left() { ! leftovers "$1" >~/out/leftovers; }
for ending in stop kill; do
  codeman run "${quick[@]}" --fresh --prompt 'Work %%run:long' -- "$@" >~/out/"$ending".txt 2>&1 &
  eventually 90 pgrep -fx 'sleep 288' >/dev/null
  if [ $ending = stop ]; then
    codeman ctl stop
    wait $!
    none_left "$1"
  else
    kill -KILL $!
    eventually 20 none_left "$1"
  fi
done
