import shutil
import subprocess
import sys

VIEWPORT = {"width": 1280, "height": 650}
# No name resolves, so a test can't reach a recruiter's site or anything else off this machine.
ARGUMENTS = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost", "--disable-quic"]
# The headless shell is Chromium without its window's tabs and toolbars, which cost as much as the tests do.
PROGRAMS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")


def installed_chromium():
    return next(filter(None, map(shutil.which, PROGRAMS)), None)


def launch(playwright):
    return playwright.chromium.launch(executable_path=installed_chromium(), args=ARGUMENTS)


if __name__ == "__main__" and not installed_chromium():
    sys.exit(subprocess.call([sys.executable, "-m", "playwright", "install", "--only-shell", "chromium"]))
