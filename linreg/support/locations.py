"""Where the app's scripts and data are: in an installed wheel, or at a checkout's root."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]
APP_FOLDER = _PACKAGE / "app" if (_PACKAGE / "app").is_dir() else _PACKAGE.parent
FILE_SETTING = "LINREG_FILE"  # the environment variable that names the host's file
