#!/usr/bin/env bash
# Checks Windows and macOS from Debian on x86-64: clippy for both, then the tests under Wine.
#
#     scripts/other_systems.sh TOOLS [clippy|wine]
#
# TOOLS is a folder outside the checkout that keeps the toolchain and the builds, about 4 GB.
# Needs micromamba, and root the first time that Wine is used.
set -euo pipefail

tools=$(realpath -m "${1:?name a folder for the toolchain}")
cd "$(dirname "$0")/.."

install_toolchain() {
    # conda-forge has no standard library for Apple Silicon before 1.96.
    micromamba create -y -q -p "$tools/rust" --override-channels -c conda-forge rust=1.96.0 rust-src \
        rust-std-x86_64-pc-windows-msvc rust-std-aarch64-apple-darwin
}

# Clippy links nothing, so C code needs no real compiler: an empty file for each output will do.
write_empty_compiler() {
    cat >"$1" <<'END'
#!/bin/sh
previous=
for argument in "$@"; do
    case "$previous $argument" in
        "-o "* | "cq "* | "cqD "*) touch "$argument" ;;
        *" -Fo"*) touch "${argument#-Fo}" ;;
        *" -out:"*) touch "${argument#-out:}" ;;
    esac
    previous=$argument
done
END
    chmod +x "$1"
}

run_clippy() {
    local compiler=$tools/empty-compiler
    write_empty_compiler "$compiler"
    for target in x86_64-pc-windows-msvc aarch64-apple-darwin; do
        TARGET_CC=$compiler TARGET_AR=$compiler \
            cargo clippy --locked --all-targets --target "$target" -- -D warnings
    done
}

make_wine_prefix() {
    wineboot --init
    # Rust programs take random bytes from a library that Wine 8 lacks.
    x86_64-w64-mingw32-gcc -shared -x c - -ladvapi32 \
        -o "$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll" <<'END'
#include <windows.h>
#include <ntsecapi.h>
__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE bytes, SIZE_T length) {
    return RtlGenRandom(bytes, (ULONG)length);
}
END
    # The checkout's path is compiled in with no drive, so temporary files must share its drive.
    mkdir -p "$tools/tmp"
    wine reg add 'HKCU\Environment' /v TMP /d "$(winepath --windows "$tools/tmp")" /f
}

run_tests_under_wine() {
    if ! command -v wine >/dev/null || ! command -v x86_64-w64-mingw32-gcc >/dev/null; then
        apt-get update
        apt-get install -y --no-install-recommends wine wine64 gcc-mingw-w64-x86-64-win32
    fi
    export WINEPREFIX=$tools/wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml=' LANG=C.UTF-8
    [ -d "$WINEPREFIX" ] || make_wine_prefix
    # conda-forge has no standard library for this target, so it is built here.
    RUSTC_BOOTSTRAP=1 INSTA_WORKSPACE_ROOT=$PWD CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUNNER=wine \
        cargo test --locked --no-fail-fast -Zbuild-std --target x86_64-pc-windows-gnu
}

[ -x "$tools/rust/bin/cargo" ] || install_toolchain
export PATH=$tools/rust/bin:$PATH CARGO_TARGET_DIR=$tools/target

case ${2:-both} in
    clippy) run_clippy ;;
    wine) run_tests_under_wine ;;
    both)
        run_clippy
        run_tests_under_wine
        ;;
    *)
        echo "The second argument is clippy or wine." >&2
        exit 2
        ;;
esac
