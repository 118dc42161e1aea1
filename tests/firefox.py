"""Drive the installed Firefox by WebDriver BiDi. Playwright needs commands that it lacks."""

import json
import os
import subprocess
import time
from contextlib import closing, contextmanager, suppress
from itertools import count
from urllib.parse import urlsplit

import psutil
import websocket

from needs import find_firefox

PATIENCE = 300  # seconds
# Remote control itself switches off updates, safe browsing and most other background traffic.
QUIET = {
    "toolkit.telemetry.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disabled": True,
    "network.proxy.type": 1,
    "network.proxy.allow_bypass": False,
    "network.proxy.failover_direct": False,
}


def until(look, what):
    deadline = time.monotonic() + PATIENCE
    while not (seen := look()):
        assert time.monotonic() < deadline, f"Still waiting for {what}"
        time.sleep(0.3)
    return seen


class Tab:
    def __init__(self, socket):
        self.socket, self.numbers = socket, count()
        self.send("session.new", capabilities={})
        self.context = self.send("browsingContext.getTree")["contexts"][0]["context"]

    def send(self, method, **params):
        self.socket.send(json.dumps({"id": next(self.numbers), "method": method, "params": params}))
        reply = json.loads(self.socket.recv())
        assert reply["type"] == "success", reply
        return reply["result"]

    def goto(self, url):
        self.send("browsingContext.navigate", context=self.context, url=url, wait="complete")

    def _result(self, script):
        target = {"context": self.context}
        reply = self.send("script.evaluate", expression=script, target=target, awaitPromise=True)
        assert reply["type"] == "success", reply["exceptionDetails"]["text"]
        return reply["result"]

    def evaluate(self, function, argument=None):
        return self._result(f"({function})({json.dumps(argument)})").get("value")

    def wait_for_function(self, script):
        until(lambda: self.evaluate(f"() => Boolean({script})"), script)

    def wait_for_text(self, selector, text):
        element = f"document.querySelector({json.dumps(selector)})"
        self.wait_for_function(f"{element}?.textContent.includes({json.dumps(text)})")

    def choose_file(self, selector, path):
        element = self._result(f"document.querySelector({json.dumps(selector)})")
        self.send("input.setFiles", context=self.context, element=element, files=[str(path)])


@contextmanager
def firefox(url, profile):
    """A tab that can reach this computer only: the test's own server at `url` is its proxy."""
    settings = dict(QUIET)
    for scheme in ("http", "ssl"):
        settings[f"network.proxy.{scheme}"] = "127.0.0.1"
        settings[f"network.proxy.{scheme}_port"] = urlsplit(url).port
    profile.mkdir()
    lines = [f'user_pref("{name}", {json.dumps(value)});' for name, value in settings.items()]
    (profile / "user.js").write_text("\n".join(lines), encoding="utf-8")
    options = ["--headless", "--no-remote", "--remote-debugging-port=0", "--profile", str(profile)]
    browser = psutil.Popen(
        [find_firefox(), *options],
        env=os.environ | {"MOZ_CRASHREPORTER_DISABLE": "1"},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )

    def port():
        with suppress(OSError, ValueError):
            return json.loads((profile / "WebDriverBiDiServer.json").read_bytes())["ws_port"]

    try:
        address = f"ws://127.0.0.1:{until(port, 'Firefox to start')}/session"
        socket = websocket.create_connection(
            address, PATIENCE, suppress_origin=True, http_no_proxy=["127.0.0.1"]
        )
        with closing(socket):
            yield Tab(socket)
    finally:
        for process in [*browser.children(recursive=True), browser]:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        browser.wait()
