"""Two editors with the same methods: JupyterLab in Chromium, and real kernels that get what it would send.

A cell is named by a piece of its text, and the first code cell that holds it is meant.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from importlib.util import find_spec
from pathlib import Path

import nbformat
from jupyter_client.manager import start_new_kernel

from tests.support import need, wait_until


def shown(outputs, kind="text/plain"):
    assert not [each for each in outputs if "traceback" in each]
    return "".join("".join(each.get("text") or each.get("data", {}).get(kind, "")) for each in outputs)


class Kernels:
    def __init__(self, folder):
        self._folder, self._pages, self._kernels, self._deleted = folder, {}, {}, []

    def open(self, name):
        self._name = name
        self._pages.setdefault(name, nbformat.read(self._folder / name, 4))
        if name not in self._kernels:
            environment = os.environ | {"JPY_SESSION_NAME": str(self._folder / name)}
            self._kernels[name] = start_new_kernel(cwd=str(self._folder), env=environment)

    def type(self, piece, text):
        self._cell(piece).source = text

    def run(self, piece, text=None):
        cell = self._cell(piece)
        cell.source = text or cell.source
        return self._execute(cell)

    def add_below(self, piece, text):
        cells = self._pages[self._name].cells
        cells.insert(cells.index(self._cell(piece)) + 1, cell := nbformat.v4.new_code_cell(text))
        self._execute(cell)

    def delete(self, text):
        cells = self._pages[self._name].cells
        cells.remove(cell := next(each for each in cells if each.source == text))
        self._deleted.append(cell.id)

    def save(self):
        nbformat.write(self._pages[self._name], self._folder / self._name)

    def rename(self, name):
        (self._folder / self._name).rename(self._folder / name)
        self._pages[name], self._kernels[name] = self._pages.pop(self._name), self._kernels.pop(self._name)
        self._name = name

    def restart(self):
        self._stop(self._name)  # `open` starts the next.

    def close(self):
        for name in list(self._kernels):
            self._stop(name)

    def _stop(self, name):
        manager, client = self._kernels.pop(name)
        client.stop_channels()
        manager.shutdown_kernel(now=True)

    def _cell(self, piece):
        cells = self._pages[self._name].cells
        return next(cell for cell in cells if cell.cell_type == "code" and piece in cell.source)

    def _execute(self, cell):
        _, client = self._kernels[self._name]
        content = {"code": cell.source, "silent": False, "store_history": True, "stop_on_error": False}
        request = client.session.msg("execute_request", content)
        request["metadata"], self._deleted = {"cellId": cell.id, "deletedCells": self._deleted}, []
        client.shell_channel.send(request)
        self.outputs = []
        while True:
            message = client.get_iopub_msg(timeout=120)
            if message["parent_header"].get("msg_id") == request["header"]["msg_id"]:
                if message["content"].get("execution_state") == "idle":
                    return shown(self.outputs)
                cell.execution_count = message["content"].get("execution_count", cell.execution_count)
                self.outputs.append(message["content"])


class JupyterLab:
    """Each step is one of the commands behind JupyterLab's own menus and keys."""

    OPTIONS = """
        --no-browser --allow-root --ServerApp.ip=127.0.0.1 --LabApp.expose_app_in_browser=True
        --LabApp.news_url= --LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate
        --LabApp.extension_manager=readonly
    """
    HELPERS = """
        const app = window.jupyterapp, panel = app.shell.currentWidget;
        const run = (...it) => app.commands.execute(...it);
        const select = wanted => {
            const cells = panel.content.widgets.map(cell => cell.model);
            panel.content.activeCellIndex = cells.findIndex(
                cell => cell.type == "code" && wanted(cell.sharedModel.source));
            return panel.content.activeCell.model;
        };
    """

    def __init__(self, folder):
        need(find_spec("jupyterlab") and shutil.which("chromium"), "jupyterlab and chromium")
        from playwright.sync_api import sync_playwright

        with ExitStack() as undo:
            home = Path(undo.enter_context(tempfile.TemporaryDirectory()))
            settings = home / "lab/user-settings/@jupyterlab/apputils-extension"
            settings.mkdir(parents=True)
            quiet = '{"fetchNews": "false", "checkForUpdates": false}'
            (settings / "notification.jupyterlab-settings").write_text(quiet)
            folders = {f"JUPYTER_{name}_DIR": str(home) for name in ("CONFIG", "DATA", "RUNTIME")}
            command = [sys.executable, "-m", "jupyterlab", *self.OPTIONS.split()]
            server = subprocess.Popen(
                command, cwd=folder, env=os.environ | folders, stderr=subprocess.DEVNULL
            )
            undo.enter_context(server)
            undo.callback(server.terminate)
            browser = undo.enter_context(sync_playwright()).chromium.launch(
                executable_path=shutil.which("chromium")
            )
            wait_until(lambda: list(home.glob("jpserver-*.html")), 120)  # It is written after the .json file.
            found = json.loads(next(home.glob("jpserver-*.json")).read_text())
            self.page = browser.new_page()
            self.page.goto(f"{found['url']}lab?token={found['token']}", timeout=120_000)
            self.page.wait_for_function("() => window.jupyterapp", timeout=120_000)
            self.page.evaluate("() => window.jupyterapp.restored.then(() => null)")
            self.close = undo.pop_all().close

    def open(self, name):
        self._do("const opened = await run('docmanager:open', {path: a}); await opened.context.ready", name)
        self.page.wait_for_function(
            """name => {
                const context = window.jupyterapp.shell.currentWidget.context;
                return context?.path == name && context.sessionContext.kernelDisplayStatus == "idle";
            }""",
            arg=name,
            timeout=120_000,
        )

    def type(self, piece, text):
        self._do("select(text => text.includes(a)).sharedModel.source = b", piece, text)

    def run(self, piece, text=None):
        script = """
            const cell = select(text => text.includes(a));
            if (b) cell.sharedModel.source = b;
            await run("notebook:run-cell");
            return cell.outputs.toJSON();
        """
        return shown(self._do(script, piece, text))

    def add_below(self, piece, text):
        script = """
            select(text => text.includes(a));
            await run("notebook:insert-cell-below");
            panel.content.activeCell.model.sharedModel.source = b;
            await run("notebook:run-cell");
        """
        self._do(script, piece, text)

    def delete(self, text):
        self._do("select(text => text == a); await run('notebook:delete-cell')", text)

    def save(self):
        self._do("await panel.context.save()")

    def rename(self, name):
        self._do("await panel.context.rename(a)", name)

    def restart(self):
        self._do("await panel.sessionContext.restartKernel()")

    def _do(self, script, a=None, b=None):
        return self.page.evaluate(f"async ([a, b]) => {{ {self.HELPERS} {script} }}", [a, b])
