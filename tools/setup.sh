# Sourced by tools/render and tools/test. Each step does nothing where its work is already done.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
venv=$root/.venv

# install_packages PURPOSE "DEBIAN PACKAGES" "FEDORA PACKAGES"
install_packages() {
    local as_root="" commands
    [ "$(id -u)" = 0 ] || as_root="sudo "
    if command -v apt-get >/dev/null; then
        commands="${as_root}apt-get update -qq; ${as_root}env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $2"
    elif command -v dnf >/dev/null; then
        commands="${as_root}dnf install -y -q $3"
    else
        echo "$1 is missing. Install your system's equivalent of: $2" >&2
        exit 1
    fi
    echo "$1 is missing. Installing system packages with: $commands" >&2
    sh -c "$commands" >&2 || { echo "That failed. Run it yourself, or ask an administrator to." >&2; exit 1; }
}

find_python() {
    local name
    for name in ${PYTHON:-} python3 python3.14 python3.13 python3.12 python3.11 python; do
        if "$name" -c 'import sys, ensurepip; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
            echo "$name"
            return
        fi
    done
    return 1
}

# set_up_environment EXTRAS, such as "[all]" or ""
set_up_environment() {
    local stamp="$venv/.installed$1" python
    if ! "$venv/bin/python" -c 'import pip' 2>/dev/null; then
        find_python >/dev/null || install_packages "Python 3.11 or newer, with venv," "python3 python3-venv" "python3"
        python=$(find_python) || { echo "Python 3.11 or newer is needed. Set PYTHON to its path." >&2; exit 1; }
        echo "Making a virtual environment in $venv" >&2
        "$python" -m venv --clear "$venv"
    fi
    if ! cmp -s "$root/pyproject.toml" "$stamp"; then
        echo "Installing gl-renderer$1 and its dependencies into $venv" >&2
        "$venv/bin/python" -m pip install --quiet --disable-pip-version-check --editable "$root$1" >&2
        cp "$root/pyproject.toml" "$stamp"
    fi
}

# set_up_opengl DEVICE
set_up_opengl() {
    local stamp="$venv/.opengl-$1"
    [ "$(uname)" = Linux ] && [ ! -e "$stamp" ] || return 0
    "$venv/bin/renderer" doctor --device "$1" >/dev/null 2>&1 ||
        install_packages "OpenGL" "libegl1 libegl-mesa0 libgl1-mesa-dri" "mesa-libEGL mesa-dri-drivers"
    touch "$stamp"
}

# The tests open a real window and send it input, install the package from a git URL, and check the shaders.
set_up_test_tools() {
    [ "$(uname)" = Linux ] || return 0
    if ! { command -v Xvfb && command -v xdotool && command -v git && "$venv/bin/python" -c \
        'import ctypes; ctypes.CDLL("libGL.so.1"); ctypes.CDLL("libGLX_mesa.so.0")'; } >/dev/null 2>&1; then
        install_packages "Xvfb, xdotool, GLX or git" "xvfb xdotool libgl1 libglx-mesa0 git" \
            "xorg-x11-server-Xvfb xdotool mesa-libGL git"
    fi
    command -v glslangValidator >/dev/null || install_packages "Khronos' GLSL compiler" glslang-tools glslang
}
