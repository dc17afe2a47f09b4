#!/usr/bin/env bash
# Try Fantail for Windows (under Wine) and for Arm (under qemu), on x86-64 Debian 12. It needs root and micromamba.
#
#   scripts/other-systems.sh windows ARGUMENTS...   Windows's Python, as in: windows scripts/test.py -q
#   scripts/other-systems.sh wine PROGRAM...        any Windows program, as in: wine dist/Fantail/Fantail.exe
#   scripts/other-systems.sh arm ARGUMENTS...       Arm's Python, as in: arm -m pytest tests/learners
#
# Each system is set up at its first use, under $WORK, and runs in its own copy of the last commit.
set -euo pipefail
ROOT=$(cd "$(dirname "$0")/.." && pwd)
WORK=${WORK:-$ROOT/build/other-systems}
export MAMBA_ROOT_PREFIX=$WORK/mamba
mkdir -p "$WORK"

# The copy keeps what earlier runs made there, such as .venv and dist.
enter_copy() {
    mkdir -p "$1" && cd "$1"
    local commit
    commit=$(git -C "$ROOT" rev-parse HEAD)
    [ "$(cat commit 2>/dev/null)" = "$commit" ] && return
    rm -rf explorer tests resources docs scripts benchmarks
    git -C "$ROOT" archive HEAD | tar -x
    echo "$commit" >commit
}

# Makes a DLL of Wine's from the lines of a module definition, and any object files.
make_dll() {
    { printf 'LIBRARY %s.dll\nEXPORTS\n' "$1" && cat; } >"$WORK/$1.def"
    x86_64-w64-mingw32-ld --shared -e 0 -o "$SYSTEM/$1.dll" "$WORK/$1.def" "${@:2}"
}

# Windows's pip installs from this folder. Ours would skip the libraries that only Windows needs, so they are named.
fetch_windows_wheels() {
    cmp -s "$ROOT/constraints.txt" "$WORK/wheels/constraints.txt" && return
    grep -v liac-arff "$ROOT/constraints.txt" >"$WORK/libraries.txt"
    pip download -q -d "$WORK/wheels" --platform win_amd64 --python-version 3.12 --only-binary=:all: \
        -r "$WORK/libraries.txt" hatchling editables setuptools wheel pefile pywin32-ctypes
    pip download -q -d "$WORK/wheels" --no-deps -c "$ROOT/constraints.txt" liac-arff
    cp "$ROOT/constraints.txt" "$WORK/wheels"
}

set_up_windows() {
    apt-get install -y -qq --no-install-recommends wine wine64 binutils-mingw-w64-x86-64 unzip fonts-dejavu-core
    micromamba create -qy -p "$WORK/python" --platform win-64 -c conda-forge python=3.12
    micromamba create -qy -p "$WORK/icu" --platform win-64 -c conda-forge --no-deps icu=78
    rm -r "$WORK/python/lib" # Wine would take it for Lib
    wineboot -i && wine winecfg -v win10

    # Wine 8 lacks CopyFile2.
    sed -i 's/hasattr(_winapi, "CopyFile2")/False/' "$WORK/python/Lib/shutil.py"
    # If a child process is the one to start Wine's desktop, the desktop keeps that child's pipes open.
    mkdir -p "$WORK/site" && echo 'import ctypes; ctypes.windll.user32.GetDesktopWindow()' >"$WORK/site/sitecustomize.py"
    # Qt needs Windows's own ICU.
    unzip -qoj "$WORK"/wheels/[Pp]y[Ss]ide6_[Ee]ssentials-*.whl PySide6/Qt6Core.dll -d "$WORK"
    objdump -p "$WORK/Qt6Core.dll" | awk 'tolower($3) ~ /^ucnv_/ {print $3" = icuuc78."$3"_78"}' | make_dll icuuc
    cp "$WORK"/icu/Library/bin/icu{uc,dt}78.dll "$SYSTEM"
    # python-calamine needs ProcessPrng.
    echo 'ProcessPrng = advapi32.SystemFunction036' | make_dll bcryptprimitives
    # Qt finds no screen when Wine's colour profiles abort, so here they fail quietly.
    printf '.globl fail\nfail: xor %%eax,%%eax\nret\n' | x86_64-w64-mingw32-as -o "$WORK/fail.o"
    printf '%s = fail\n' GetColorProfileFromHandle CloseColorProfile WcsCreateIccProfile OpenColorProfileW |
        make_dll mscms "$WORK/fail.o"
    # NumPy needs functions that only the real C runtime has.
    cp "$WORK/python/ucrtbase.dll" "$SYSTEM"
    cp /usr/share/fonts/truetype/dejavu/DejaVuSans{,-Bold,Mono}.ttf "$SYSTEM/../Fonts"
    touch "$WORK/windows-ready"
}

in_wine() {
    export WINEPREFIX=$WORK/wine WINEARCH=win64 WINEDEBUG=-all LANG=C.UTF-8
    # Python's platform module crashes in Wine's wbemprox.
    export WINEDLLOVERRIDES="mscoree,mshtml,winemenubuilder.exe,winedbg.exe,wbemprox=;ucrtbase,mscms=n,b"
    SYSTEM=$WINEPREFIX/drive_c/windows/system32
    fetch_windows_wheels
    [ -f "$WORK/windows-ready" ] || set_up_windows
    enter_copy "$WORK/windows"
    local work="Z:${WORK//\//\\}"
    export WINEPATH="$work\\python\\Library\\bin" PYTHONPATH="$work\\site" PIP_NO_INDEX=1 PIP_FIND_LINKS="$work\\wheels"
    unset PIP_CERT
    : | wine "$@" 2>&1 | cat # with handles other than pipes, Python can fail to start
}

set_up_arm() {
    # They are unpacked and not installed, so that nothing is registered with the kernel.
    (cd "$WORK" && apt-get download -qq qemu-user-static libc6-arm64-cross)
    dpkg -x "$WORK"/qemu-user-static*.deb "$WORK/qemu"
    dpkg -x "$WORK"/libc6-arm64-cross*.deb "$WORK/arm-libc"
    micromamba create -qy -p "$WORK/arm-python" --platform linux-aarch64 -c conda-forge python=3.12
    local packages=$WORK/arm-python/lib/python3.12/site-packages
    # Qt is left out: its Arm wheel needs a newer C library than Debian 12 has.
    pip install -q --upgrade --python-version 3.12 --only-binary=:all: --target "$packages" -c "$ROOT/constraints.txt" \
        --platform manylinux_2_28_aarch64 --platform manylinux_2_27_aarch64 --platform manylinux2014_aarch64 \
        chardet filelock google-re2 hypothesis lark networkx numba openpyxl pandas platformdirs pytest \
        pytest-timeout python-calamine scikit-learn scipy threadpoolctl xlrd xlsxwriter xlwt
    pip install -q --no-deps --target "$packages" -c "$ROOT/constraints.txt" liac-arff
    touch "$WORK/arm-ready"
}

on_arm() {
    [ -f "$WORK/arm-ready" ] || set_up_arm
    enter_copy "$WORK/arm"
    FANTAIL_CACHE=$WORK/arm-cache OPENBLAS_NUM_THREADS=1 PYTHONPATH=$WORK/arm "$WORK/qemu/usr/bin/qemu-aarch64-static" \
        -cpu neoverse-n1 -L "$WORK/arm-libc/usr/aarch64-linux-gnu" "$WORK/arm-python/bin/python3.12" "$@"
}

case ${1:-} in
windows) in_wine "$WORK/python/python.exe" "${@:2}" ;;
wine) in_wine "${@:2}" ;;
arm) on_arm "${@:2}" ;;
*) sed -n '2,8s/^# \?//p' "$0" && exit 2 ;;
esac
