# Runs the recipe in $1 against two hosts, which are two ports of one sshd, each with a home folder and a clone.
# shellcheck source=backlog_common.sh
source ~/rig/scenes/backlog_common.sh

printf -- '- [ ] Write the %s\n' notes guide index >TODO.md
echo '- [x] Write the plan' >>TODO.md
git add -A
git commit -qm Plan
director <<'END'
if round == 0:
    order(write=re.search(r"Write the (\w+)", prompt)[1] + ".txt", content="Words.\n")
order(say="Done.\n<promise>COMPLETE</promise>")
END
echo 'verifier = "off"' >>~/.config/codeman/config.toml

mkdir -m 700 ~/.ssh
ssh-keygen -q -t ed25519 -N '' -f ~/.ssh/id_ed25519
ssh-keygen -q -t ed25519 -N '' -f ~/.ssh/host_key
export -p | grep -vE ' (HOME|PWD|OLDPWD)\b' >~/environment
cat >~/.ssh/sshd_config <<END
ListenAddress 127.0.0.1:2201
ListenAddress 127.0.0.1:2202
HostKey $HOME/.ssh/host_key
AuthorizedKeysFile $HOME/.ssh/id_ed25519.pub
PidFile none
StrictModes no
PasswordAuthentication no
END
for number in 1 2; do
  home=~/host$number
  git clone -q . "$home/project"
  cp -r ~/.gitconfig ~/.config ~/.claude "$home"
  sed "s|$HOME/project|$home/project|" ~/.claude.json >"$home/.claude.json"
  printf 'Match LocalPort 220%s\nForceCommand . %s/environment; cd %s; HOME=%s exec bash -c "%s"\n' \
    "$number" "$HOME" "$home" "$home" "\$SSH_ORIGINAL_COMMAND" >>~/.ssh/sshd_config
  printf 'Host host%s\nHostName 127.0.0.1\nPort 220%s\n' "$number" "$number" >>~/.ssh/config
  echo "[127.0.0.1]:220$number $(<~/.ssh/host_key.pub)" >>~/.ssh/known_hosts
done
/usr/sbin/sshd -f ~/.ssh/sshd_config -E ~/out/sshd.log
eventually 20 ssh host2 true

keep recipe.txt bash -euo pipefail -c "$1"
keep merged.txt sh -c 'git merge -q --no-edit night/1 night/2 night/3 >/dev/null && ls'
for host in ~/host?; do git -C "$host/project" branch --list "night/*" | wc -l; done | sort >~/out/hosts.txt
