# What the scripts in `.ci` share. Each sources this first, and then runs in the checkout's root.
set -euo pipefail
shopt -s inherit_errexit
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
checkout=$PWD
# Where `install-tools` puts what Debian does not have.
tools=${XDG_CACHE_HOME:-$HOME/.cache}/anno-ci
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export CARGO_INCREMENTAL=0

fail() {
    echo "error: $*" >&2
    exit 1
}

# The latest release.
release=ce4ce7c
fetch_release() { git cat-file -e "$release^{commit}" 2>/dev/null || git fetch --quiet --unshallow; }

# Crates outside the workspace share one folder and one profile, so that their dependencies compile once.
build_as_a_user() { export CARGO_TARGET_DIR=$checkout/target/user CARGO_PROFILE_DEV_DEBUG=false; }

# Packages the published crates, and prints the end of a `Cargo.toml` that takes them from those archives.
patch_with_packages() {
    local archives=$CARGO_TARGET_DIR/package packages unpacked folder
    packages=$(cd "$checkout" && cargo metadata --no-deps --format-version 1 |
        jq -r '.packages[] | select(.publish == null) | "--package=" + .name')
    rm -rf "$archives"
    (cd "$checkout" && cargo package --quiet --no-verify --allow-dirty $packages)
    # An archive's files have a fixed date, so only a new path tells cargo that they have changed.
    unpacked=$CARGO_TARGET_DIR/unpacked/$(cat "$archives"/*.crate | sha256sum | cut -c-16)
    mkdir -p "$unpacked"
    echo "[patch.crates-io]"
    for archive in "$archives"/*.crate; do
        tar -xzf "$archive" -C "$unpacked"
        folder=$(basename "$archive" .crate)
        echo "${folder%-*} = { path = \"$unpacked/$folder\" }"
    done
}
