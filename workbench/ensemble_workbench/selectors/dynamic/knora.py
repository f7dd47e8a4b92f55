"""K nearest oracles (Ko, Sabourin & Britto 2008)."""

from ...core.outputs import Outputs
from ...core.parts import parameters
from ...core.roles import best
from ...kernels.jit import Array
from ...kernels.tally import count_hits, leading_hits
from .region import LocalSelector


@parameters
class KnoraE(LocalSelector):
    """KNORA-Eliminate: the members that are right on the whole region vote.

    If there is none, the farthest neighbour is dropped until there is. So a member's competence is
    its run of hits from the nearest neighbour on, and the longest runs are selected.
    """

    def competence(self, outputs: Outputs) -> Array:
        return leading_hits(self.hits_, self.neighbours(outputs))

    def choose(self, competence: Array) -> Array:
        return best(competence)


@parameters
class KnoraU(LocalSelector):
    """KNORA-Union: a member has one vote for each neighbour that it gets right."""

    def competence(self, outputs: Outputs) -> Array:
        return count_hits(self.hits_, self.neighbours(outputs), self.weight_)

    def choose(self, competence: Array) -> Array:
        return competence
