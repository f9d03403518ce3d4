#!/bin/sh
# Logs in to login.html twice: by the refs of a snapshot, and by legacy refs.
set -eu
cd "$(dirname "$0")"
program=${EREF:-eref}

# A home of its own keeps this away from your browser profile.
EREF_HOME=$(mktemp -d)
export EREF_HOME
trap '"$program" shutdown >/dev/null; rm -rf "$EREF_HOME"' EXIT
trap 'exit 130' INT TERM

show() {
    printf '\n$ eref %s\n' "$*"
    "$program" "$@"
}

show open login.html
show fill @e1 ada
show fill @e2 secret
show check @e3
show click @e5
"$program" wait text 欢迎，ada >/dev/null

show refresh
show fill input-用户名 lin
show fill input-密码 secret
show select combobox-地区 华南
show click button-提交
"$program" wait text 欢迎，lin >/dev/null

printf '\nLogged in twice.\n'
