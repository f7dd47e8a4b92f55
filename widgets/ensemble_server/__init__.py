"""The Jupyter server's extension, which tells the browser which experiment to open.

It stands apart from `ensemble_widgets`, so that the server starts without importing the library.
"""

from pathlib import Path
from typing import Any

from jupyter_server.auth.decorator import authorized
from jupyter_server.base.handlers import APIHandler, path_regex
from jupyter_server.utils import ensure_async, url_path_join
from tornado import web

from ensemble_workbench.persistence.experiments import experiment_for


class ExperimentHandler(APIHandler):
    auth_resource = "contents"

    @web.authenticated
    @authorized
    async def post(self, path: str) -> None:
        """Answer with the path of the experiment for this table or folder."""
        # This refuses what the file browser would not show, such as a path outside the root.
        contents: Any = self.contents_manager
        found = await ensure_async(contents.get(path, content=False))
        root = Path(contents.root_dir)
        try:
            experiment = experiment_for(root / found["path"], root)
        except (OSError, ValueError) as error:
            raise web.HTTPError(400, "%s", error) from error
        self.finish({"path": experiment.relative_to(root).as_posix()})


def _load_jupyter_server_extension(server: Any) -> None:
    route = url_path_join(server.base_url, "ensemble-workbench/experiment") + path_regex
    server.web_app.add_handlers(".*$", [(route, ExperimentHandler)])


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]
