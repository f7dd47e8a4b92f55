"""Combiners, which turn the members' outputs into one prediction or an abstention."""

from typing import TYPE_CHECKING

from ..utils.lazy import lazy_imports

if TYPE_CHECKING:
    from .clustering.cbca import CBCA
    from .clustering.semi_supervised import SemiSupervisedCBCA
    from .evidential.eboost import EBoost
    from .evidential.singletons import (
        Dempster,
        ModifiedDempster,
        ModifiedDempsterUniform,
        TripletEvidence,
        Yager,
    )
    from .evidential.unions import Disjunctive, DuboisPrade
    from .probabilistic.bayes import CIAB, BayesLookup, DependencyBayes
    from .probabilistic.log_pool import LogOpinionPool
    from .probabilistic.network import BayesNetwork
    from .regularized.linear import RegularizedCWS, RegularizedLSG, RegularizedWS
    from .regularized.lp1 import LP1
    from .reject.option import RejectOption
    from .reject.target import RejectTarget
    from .stacking.generic import Stacking
    from .stacking.grading import Grading
    from .stacking.layers import Layer, Layers
    from .stacking.mdt import MetaDecisionTree
    from .stacking.mlr import SMLRE, StackingMLR
    from .stacking.smm5 import SMM5
    from .stacking.stackingc import LassoStackingC, RidgeStackingC, StackingC
    from .stacking.troika import Troika
    from .voting.genetic import ClassWeightedVote, GAWeights, VoteBasedSelection
    from .voting.lp_adaboost import LPAdaBoost
    from .voting.ranks import RankAverage
    from .voting.rules import MaxRule, MedianRule, MinRule, ProductRule, SumRule
    from .voting.templates import DecisionTemplates
    from .voting.vote import BordaCount, EntropyWeightedVote, MajorityVote
    from .voting.weight_search import WeightSearch
    from .voting.weighted import VBW, OptimalWeights, WeightedAverage, WeightedVote
else:
    __getattr__, __dir__ = lazy_imports(__name__)

__all__ = [
    "CBCA",
    "CIAB",
    "LP1",
    "SMLRE",
    "SMM5",
    "VBW",
    "BayesLookup",
    "BayesNetwork",
    "BordaCount",
    "ClassWeightedVote",
    "DecisionTemplates",
    "Dempster",
    "DependencyBayes",
    "Disjunctive",
    "DuboisPrade",
    "EBoost",
    "EntropyWeightedVote",
    "GAWeights",
    "Grading",
    "LPAdaBoost",
    "LassoStackingC",
    "Layer",
    "Layers",
    "LogOpinionPool",
    "MajorityVote",
    "MaxRule",
    "MedianRule",
    "MetaDecisionTree",
    "MinRule",
    "ModifiedDempster",
    "ModifiedDempsterUniform",
    "OptimalWeights",
    "ProductRule",
    "RankAverage",
    "RegularizedCWS",
    "RegularizedLSG",
    "RegularizedWS",
    "RejectOption",
    "RejectTarget",
    "RidgeStackingC",
    "SemiSupervisedCBCA",
    "Stacking",
    "StackingC",
    "StackingMLR",
    "SumRule",
    "TripletEvidence",
    "Troika",
    "VoteBasedSelection",
    "WeightSearch",
    "WeightedAverage",
    "WeightedVote",
    "Yager",
]
