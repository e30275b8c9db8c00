# Runs `handoff hook AGENT` for a plugin. Without the program, it says how to get it when the client starts.

# An editor may start its client without the PATH of a shell.
PATH=$PATH:$HOME/.local/bin:$HOME/.cargo/bin

if program=$(command -v handoff); then
    # What npm puts on the PATH starts Node first, which takes many times as long as a hook.
    for native in "${program%/*}"/../lib/node_modules/handoff-cli/node_modules/handoff-cli-*/bin/handoff; do
        [ -x "$native" ] && program=$native
    done
    exec "$program" hook "$1"
fi

if grep -E '"source": ?"startup"' >/dev/null; then
    echo '{"systemMessage": "handoff: the plugin needs the `handoff` program. To get it, run `cargo install --locked --path .` in a clone of its repository."}'
fi
