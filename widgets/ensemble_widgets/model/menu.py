"""The methods on offer, from the catalogue and from the user, and the parts that they stand for."""

from typing import Any
from uuid import uuid4

from sklearn.base import clone

from ensemble_workbench import learners
from ensemble_workbench.catalogue import FAMILIES, Entry, entries, make
from ensemble_workbench.catalogue.entries import role_of
from ensemble_workbench.catalogue.make import spell_out
from ensemble_workbench.catalogue.settings import Setting, settings_of
from ensemble_workbench.core.parts import signature
from ensemble_workbench.core.training import check_learner
from ensemble_workbench.utils.hints import did_you_mean

from .frozen import pairs
from .step import Step

PLAIN_LEARNERS = {
    "tree": ("Tree", learners.Tree(), "A decision tree, grown in full."),
    "stump": ("Stump", learners.Tree(max_depth=1), "A decision tree with one split."),
    "naive-bayes": ("Naive Bayes", learners.NaiveBayes(), "Takes the columns as independent."),
    "knn": ("Nearest neighbours", learners.Neighbours(), "The closest training rows vote."),
    "logistic": ("Logistic regression", learners.Logistic(), "A linear model of the log odds."),
    "svm": ("SVM", learners.SVM(), "A support vector machine."),
    "network": ("Neural network", learners.Network(), "A small multilayer perceptron."),
    "discriminant": (
        "Linear discriminant",
        learners.Discriminant(),
        "A Gaussian for each class, all of one shape.",
    ),
    "nearest-mean": ("Nearest mean", learners.NearestMean(), "The closest class mean wins."),
}
OWN = "Yours"
SET_BY_THE_GOAL = "decision-rule"  # the workbench puts it around whichever method is chosen


class Menu:
    """A method's role is "pool", "selector", "combiner", "learner", or "whole" for such as CBCA."""

    def __init__(self) -> None:
        self.own: dict[str, Any] = {}
        self.stamp = ""  # new with each added method, as its name does not tell what its code does
        offered = (pair for pair in entries().items() if pair[0] != SET_BY_THE_GOAL)
        self.catalogue = {id: one for id, one in offered if one.kind == "classifier"}
        self._roles = dict.fromkeys(PLAIN_LEARNERS, "learner") | {
            id: "learner" if one.role == "whole" and not one.takes_pool else one.role
            for id, one in self.catalogue.items()
        }

    def add(self, name: str, method: Any) -> None:
        if not isinstance(name, str) or name in self.catalogue or name in PLAIN_LEARNERS:
            raise ValueError(f"The name must be text that no built-in method has, not {name!r}.")
        role = role_of(type(method)) or "learner"
        if role == "learner":
            check_learner(method, f"Method {name!r}")
        self.own[name], self._roles[name] = clone(method), role
        self.stamp = uuid4().hex

    def ids(self, *roles: str) -> list[str]:
        return [id for role in roles for id, own in self._roles.items() if own == role]

    def role(self, id: str) -> str:
        if id not in self._roles:
            raise ValueError(
                f"Each method must be in the catalogue, or added with add_method, and {id!r} is "
                f"not. {did_you_mean(id, self._roles)}".strip()
            )
        return self._roles[id]

    def entry(self, id: str) -> Entry | None:
        return self.catalogue.get(id)

    def title(self, id: str) -> str:
        if id in self.catalogue:
            return self.catalogue[id].title
        return PLAIN_LEARNERS[id][0] if id in PLAIN_LEARNERS else id

    def title_of(self, part: Any) -> str:
        """The title of the first method in the menu that has this part's class."""
        return next(map(self.title, self._of_same_class(part)), "The method's own")

    def family(self, id: str) -> str:
        if id in self.catalogue:
            return FAMILIES[self.catalogue[id].family]
        return "Plain learners" if id in PLAIN_LEARNERS else OWN

    def about(self, id: str) -> str:
        one = self.entry(id)
        if one is None:
            return PLAIN_LEARNERS[id][2] if id in PLAIN_LEARNERS else ""
        return f"{one.summary} ({one.reference})".removesuffix(" ()")

    def part(self, step: Step) -> Any:
        """A new estimator or part, with the step's settings."""
        role = self.role(step.id)
        if step.id in self.catalogue:
            part = make(step.id)
            part = part if role in ("learner", "whole") else getattr(part, role)
        else:
            part = clone(self.own[step.id] if step.id in self.own else PLAIN_LEARNERS[step.id][1])
        # Learners first, since the other settings may be theirs.
        order = lambda pair: (pair[0].count("__"), pair[1] not in self._roles)  # noqa: E731
        for name, value in sorted(step.settings, key=order):
            spell_out(part)
            setting = self._find(part, name, step.id)
            if setting.holds_learner and value is not None:
                value = self.part(Step.of(value))
            part.set_params(**{setting.path: value})
        return part

    def with_full_paths(self, step: Step) -> Step:
        """With each setting under its whole path."""
        part = self.part(step)
        return Step(
            step.id, pairs({self._find(part, k, step.id).path: v for k, v in step.settings})
        )

    def learners_of(self, pool: Any) -> tuple[Step, ...]:
        given = pool.part("learners")
        parts = given.values() if isinstance(given, dict) else given
        return tuple(step for part in parts if (step := self.step_for(part)))

    def _find(self, part: Any, name: str, id: str) -> Setting:
        settings = settings_of(part)
        found = [one for one in settings if one.path == name]
        if found := found or [one for one in settings if one.name == name]:
            return found[0]
        hint = did_you_mean(name, [one.name for one in settings])
        raise ValueError(f"{self.title(id)} has no setting {name!r}. {hint}".strip())

    def _of_same_class(self, part: Any) -> list[str]:
        same_class = [id for id, one in PLAIN_LEARNERS.items() if type(one[1]) is type(part)]
        same_class += [
            id
            for id, one in self.catalogue.items()
            if one.recipe.endswith(f".{type(part).__name__}")
        ]
        return same_class + [id for id, one in self.own.items() if type(one) is type(part)]

    def step_for(self, part: Any) -> Step | None:
        """The step that makes a part like this one, if the menu has its kind."""
        same_class = self._of_same_class(part)
        for id in same_class:
            if signature(self.part(Step(id))) == signature(part):
                return Step(id)
        if not same_class:
            return None
        step = Step(same_class[0])
        for setting in settings_of(part):
            defaults = {one.path: one.value for one in settings_of(self.part(step))}
            value, default = setting.value, defaults.get(setting.path)
            if not setting.holds_learner:
                step = step if value == default else step.changed(setting.path, value)
            elif type(value) is not type(default) and (inner := self.step_for(value)):
                step = step.changed(setting.path, inner.id)
        return step
