"""Ways to turn what members say into one answer, or into an abstention."""

from .bayes import CIAB, BayesLookup, DependencyBayes
from .cbca import CBCA
from .eboost import EBoost
from .evidence import (
    Dempster,
    ModifiedDempster,
    ModifiedDempsterUniform,
    TripletEvidence,
    Yager,
)
from .evolved import ClassWeightedVote, GAWeights, VoteBasedSelection
from .grading import Grading
from .layers import Layer, Layers
from .log_pool import LogOpinionPool
from .lp1 import LP1
from .lp_adaboost import LPAdaBoost
from .mdt import MetaDecisionTree
from .mlr import SMLRE, StackingMLR
from .network import BayesNetwork
from .regularized import RegularizedCWS, RegularizedLSG, RegularizedWS
from .reject import RejectOption
from .reject_target import RejectTarget
from .rules import MaxRule, MedianRule, MinRule, ProductRule, SumRule
from .semi_supervised import SemiSupervisedCBCA
from .smm5 import SMM5
from .stacking import Stacking
from .stackingc import LassoStackingC, RidgeStackingC, StackingC
from .templates import DecisionTemplates
from .troika import Troika
from .unions import Disjunctive, DuboisPrade
from .vote import BordaCount, EntropyWeightedVote, MajorityVote
from .weighted import VBW, OptimalWeights, WeightedAverage, WeightedVote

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
    "WeightedAverage",
    "WeightedVote",
    "Yager",
]
