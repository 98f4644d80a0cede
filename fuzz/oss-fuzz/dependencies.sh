#!/usr/bin/env bash
# Installs what build.sh needs under /opt/tiebreak, at the versions that pixi.toml pins.
set -euo pipefail
curl -fsSL https://pixi.sh/install.sh | PIXI_HOME=/opt/pixi PIXI_NO_PATH_UPDATE=1 bash
mkdir /opt/tiebreak
sed -nE '1,/^\[dependencies\]/p; /^(libhwy|nlohmann_json|ninja) /p' pixi.toml >/opt/tiebreak/pixi.toml
/opt/pixi/bin/pixi install --manifest-path /opt/tiebreak/pixi.toml
ln -sf /opt/tiebreak/.pixi/envs/default/bin/ninja /usr/local/bin/
