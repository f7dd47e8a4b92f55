"""The workbench: the current ensemble on top, and one panel about it below."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from os import PathLike
from typing import Any, Self

from ensemble_workbench.core.parts import check_choice
from ensemble_workbench.core.run import Cancelled
from ensemble_workbench.core.threads import one_blas_thread
from ensemble_workbench.study.comparison.result import Comparison
from ensemble_workbench.utils.compiling import COMPILING, watching_compiler
from ensemble_workbench.utils.files import write_atomically
from ensemble_workbench.utils.progress import reporting

from .controls.fields import Send
from .controls.wording import in_screen_words
from .draw.closing import close_all
from .draw.diagram import Diagram
from .draw.picture import picture
from .draw.plot import Plot
from .model.assembly import check_methods
from .model.choices import choose_method
from .model.engine import CURRENT, Engine
from .model.experiment import read_experiment
from .model.exports import EXPORTS
from .model.field_groups import FILE, OWN_DATA, Design, Focus, GoalSettings, vars_of
from .model.final import score_test_set
from .model.holdout_log import FinalScore
from .model.menu import Menu
from .model.metrics import METRICS
from .model.scene import Scene
from .model.spec import Spec
from .model.tables import BUNDLED, starting_point
from .panels import PANELS
from .screen import Screen, Task
from .worker import Worker

MAX_UNDONE = 200
MAX_PICTURED = 4  # plots in the still picture, besides a diagram


class Workbench(Screen):
    """Build, inspect and compare ensembles by pointing and clicking.

    Parameters
    ----------
    X : DataFrame, array-like or path, optional
        The features, a table that includes its target, or a file. By default the workbench starts
        on the bundled vehicle data.
    y : array-like of shape (n_rows,) or str, optional
        The labels, or the name of the target column. By default it is the last column.
    groups : array-like of shape (n_rows,) or str, optional
        Rows that share a value stay on one side of every split. If the target is a column, this
        names a column too.
    experiment : path, optional
        A saved experiment to start from. The file is not changed.
    panels : str or list of str, optional
        The panels to offer, by default all. One name shows that panel alone.
    own : dict, optional
        Your own classifiers, pools, selectors or combiners by name, as for `add_method`.
    **settings : dict
        Values for any fields of `Spec`.

    Attributes
    ----------
    spec : Spec
        Every setting. Assign another `Spec` to change them all.
    model : classifier
        The current ensemble, not fitted. Under a goal, it is inside its `DecisionRule`.
    score : float
        Its mean score over the folds. Costs and losses are negated, so higher is better.
    result : Comparison
        The comparison of the ticked and pinned methods.

    Examples
    --------
    >>> from ensemble_widgets import Workbench
    >>> bench = Workbench(data="iris", pool="bagging", n_members=5)
    >>> bench.score > 0.9
    True
    >>> bench.close()
    """

    def __init__(
        self,
        X: Any = None,
        y: Any = None,
        *,
        groups: Any = None,
        experiment: str | PathLike[str] | None = None,
        panels: str | Iterable[str] = tuple(PANELS),
        own: Mapping[str, Any] | None = None,
        **settings: Any,
    ) -> None:
        self._worker, self._menu = Worker(), Menu()
        self._panels = [panels] if isinstance(panels, str) else list(panels)
        for name in self._panels or [""]:
            check_choice("Each panel", name, PANELS)
        for name, method in (own or {}).items():
            self._menu.add(name, method)
        tables, start = starting_point(X, y, groups)
        self._engine = Engine(tables)
        first = "compare" if "methods" in settings else "pool" if X is None else "data"
        start["panel"] = first if self._panels == list(PANELS) else self._panels[0]
        spec = Spec().changed(**start) if experiment is None else self._read(experiment)
        self._spec = self._checked(spec.changed(**settings))
        self._undone: list[Spec] = []
        self._done: list[Spec] = []
        self._tasks: list[Task] = []
        self.error: Exception | None = None
        super().__init__(self._menu, self._panels, tables.own is not None, self._changed, self._act)
        self.refresh()

    @property
    def spec(self) -> Spec:
        """Every choice, as one immutable value. Assign another to go there."""
        return self._spec

    @spec.setter
    def spec(self, spec: Spec) -> None:
        spec = self._checked(spec.changed(**vars_of(spec, Spec)))
        if spec != replace(self._spec, **vars_of(spec, Focus)):
            self._done, self._undone = [*self._done[-MAX_UNDONE:], self._spec], []
        self._go_to(spec)

    def update(self, **settings: Any) -> None:
        """Change some fields of `spec`, and redraw.

        Parameters
        ----------
        **settings : dict
            New values for fields of `Spec`.
        """
        self.spec = self._spec.changed(**settings)

    def undo(self) -> None:
        """Take back the last change."""
        self._step(self._done, self._undone)

    def redo(self) -> None:
        """Repeat the last change that was undone."""
        self._step(self._undone, self._done)

    def add_method(self, name: str, method: Any) -> None:
        """Offer your own method in the menus.

        Parameters
        ----------
        name : str
            Its name in the menus and in `spec`. No built-in method may have it.
        method : classifier, Pool, Selector or Combiner
            The method. It is cloned.
        """
        self._menu.add(name, method)
        self.refresh()

    def pin(self, name: str | None = None) -> None:
        """Keep the current ensemble on the leaderboard.

        Parameters
        ----------
        name : str, optional
            Its name there. By default it is made from the names of its parts.
        """
        pinned = dict(self._spec.pinned)
        if name is None:
            title = self._scene().title()
            names = (title if n == 1 else f"{title} ({n})" for n in range(1, len(pinned) + 2))
            name = next(one for one in names if one not in pinned)
        self.update(pinned=pinned | {name: self._spec.only(Design)})

    def load(self, path: str | PathLike[str]) -> None:
        """Open a saved experiment, and add its uses of the test set to the count.

        Parameters
        ----------
        path : path
            The experiment's file.
        """
        self.spec = self._read(path)

    def export(self, what: str, path: str | PathLike[str]) -> None:
        """Write one of the exports to a file.

        Parameters
        ----------
        what : str
            "code", "model", "predictions", "new-predictions", "assessment" (the model's report),
            "report" (the leaderboard) or "experiment".
        path : path
            The file to write.
        """
        check_choice("what", what, EXPORTS)
        write_atomically(path, self._ask(EXPORTS[what].make))

    @property
    def model(self) -> Any:
        """The current ensemble, with the goal's decision rule if it has one; not fitted."""
        if self._spec.only(GoalSettings) == GoalSettings() and not self._spec.precomputed:
            return self._scene().model  # it needs no rows, so it need not wait for the worker
        return self._ask(lambda scene: scene.classifier)

    @property
    def score(self) -> float:
        """The current ensemble's mean over the folds."""
        return float(self._ask(lambda scene: scene.mean_score))

    @property
    def result(self) -> Comparison:
        """What `ew.compare` gives for the ticked and pinned methods, on the working rows."""
        return self._ask(lambda s: s.compare(s.compared_models() or {CURRENT: s.model}, CURRENT))

    def final_score(self) -> FinalScore:
        """Train on all the working rows, and score the test set.

        Returns
        -------
        FinalScore
            The `score`, its 95% interval from `low` to `high`, and `n_rows`.
        """
        final = self._ask(score_test_set)
        self.refresh()
        return final

    def wait(self, timeout: float | None = None) -> Self:
        """Block until the current work is done, and raise its error if it failed.

        Parameters
        ----------
        timeout : float, optional
            The most seconds to wait before raising `TimeoutError`.

        Returns
        -------
        Workbench
            This workbench.
        """
        self._worker.wait(timeout)
        if self.error is not None:
            raise self.error
        return self

    def cancel(self) -> None:
        """Stop the current work before its next member."""
        with self._worker.lock:
            if self.status.is_busy:
                self._tasks = []
                self.status.say(_waiting_for(self._worker.doing))
                self._worker.start(lambda show: show(self._show_cancelled), self._show_error)

    def close(self) -> None:
        """Stop the worker thread, and free the widgets."""
        if hasattr(self, "_worker"):
            self._worker.close()
        close_all(self)

    def refresh(self) -> None:
        """Bring the screen up to date, as after a file has changed."""
        with self._worker.lock:
            self._worker.cancel()
            self.error, spec = None, self._spec
            self._show_waiting(spec, bool(self._done), bool(self._undone))
            self.status.working(0, _waiting_for(self._worker.doing))
            self._worker.start(partial(self._work, spec), self._show_error)

    def _work(self, spec: Spec, show: Callable[..., None]) -> None:
        def progress(share: float, doing: str) -> None:
            show(self.status.working, share, doing)
            self._worker.doing = doing

        def compiling(begins: bool) -> None:
            doing = self._worker.doing
            with suppress(Cancelled):  # the compiler must finish; the next checkpoint stops the job
                show(
                    self.status.say, f"{doing}. {COMPILING}" if begins else doing, "quiet", "Cancel"
                )

        with one_blas_thread(), reporting(progress), watching_compiler(compiling):
            self._draw(
                Scene(spec, self._menu, self._engine, progress, self._act), self._tasks, show
            )

    def _show_error(self, error: Exception) -> None:
        self.error = error
        self.status.say(in_screen_words(error), "ew-error")

    def _queue(self, task: Callable[[Scene], Any]) -> None:
        """Run a task on the present specification, whatever is clicked in the meantime."""
        with self._worker.lock:
            self._tasks.append((self._spec, task))
            self.refresh()

    def _changed(self, send: Send, value: Any) -> None:
        self._act(lambda: send(self._spec, value))

    def _act(self, message: Any) -> None:
        """A dict changes the specification. A list names an action, and gives its arguments."""
        try:
            message = message() if callable(message) else message
            if isinstance(message, dict):
                if message.get("panel", self._spec.panel) not in self._panels:
                    del message["panel"]
                self.update(**message)
            else:
                self._actions()[message[0]](*message[1:])
        except Exception as error:  # a callback's traceback would go only to the log
            self._queue(partial(_raise, error))

    def _actions(self) -> dict[str, Callable[..., None]]:
        def toggle(name: str, items: list[str]) -> None:
            held = getattr(self._spec, name)
            fewer = [item for item in held if item not in items]
            self.update(**{name: fewer if set(items) <= set(held) else [*held, *items]})

        def download(what: str, name: str = "") -> None:
            export = EXPORTS[what]

            def task(scene: Scene) -> None:
                scene.progress(0, f"Writing {name or export.file}")
                self._browser.download(name or export.file, export.make(scene))

            self._queue(task)

        return {
            "undo": self.undo,
            "redo": self.redo,
            "cancel": self.cancel,
            "refresh": self.refresh,
            "pin": self.pin,
            "open": self.load,
            "toggle": toggle,
            "unpin": lambda name: self.update(
                pinned=[p for p in self._spec.pinned if p[0] != name]
            ),
            "restore": lambda name: self.update(**vars_of(dict(self._spec.pinned)[name], Design)),
            "choose": lambda slot, id: self.update(**choose_method(self._spec, slot, id)),
            "find": lambda text: self._queue(lambda scene: scene.send(scene.find(text))),
            "final": lambda: self._queue(score_test_set),
            "export": download,
        }

    def _read(self, path: str | PathLike[str]) -> Spec:
        saved = read_experiment(path)
        panel = saved.spec.panel if saved.spec.panel in self._panels else self._panels[0]
        spec = self._checked(replace(saved.spec, panel=panel))
        self._engine.holdout_log |= saved.holdout_log
        return spec

    def _checked(self, spec: Spec) -> Spec:
        own = [OWN_DATA] * (self._engine.tables.own is not None)
        if spec.data == OWN_DATA and not own:
            raise ValueError(
                "This experiment ran on a table from Python. Give that to Workbench first."
            )
        check_choice("data", spec.data, [*own, FILE, *BUNDLED.index])
        check_choice("panel", spec.panel, self._panels)
        check_methods(spec, self._menu)
        return spec

    def _step(self, source: list[Spec], other: list[Spec]) -> None:
        if source:
            other.append(self._spec)
            self._go_to(replace(source.pop(), **vars_of(self._spec, Focus)))

    def _go_to(self, spec: Spec) -> None:
        self._spec = spec
        self.refresh()

    def _scene(self) -> Scene:
        return Scene(self._spec, self._menu, self._engine, lambda *_: None, self._act)

    def _ask(self, question: Callable[[Scene], Any]) -> Any:
        return self._worker.call(question, self._scene())

    def __repr__(self) -> str:
        return f"Workbench(data={self._spec.data!r})"

    def _repr_mimebundle_(self, **options: Any) -> Any:
        bundle = super()._repr_mimebundle_(**options)
        stills = (one if isinstance(one, Plot) else one.still for one in self.canvas.blocks)
        views = [view for view in stills if view is not None]
        views = views[: MAX_PICTURED + any(isinstance(view, Diagram) for view in views)]
        if self.status.is_busy or self.error or not views:
            return bundle
        metric = METRICS[self._spec.metric]
        score = f"{metric.in_text} {metric.text(self.score)}"
        heading = f"{self._scene().title()}: {score}, cross-validated"
        return bundle | picture(views, heading)


def _waiting_for(doing: str) -> str:
    if not doing:
        return "Working…"
    return f"Stopping “{doing}”: waiting for the member or step in progress to finish."


def _raise(error: Exception, _: Scene) -> None:
    raise error
