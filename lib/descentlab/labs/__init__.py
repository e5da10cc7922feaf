"""The labs. Each joins some of the mathematics to sliders and a picture."""

from .activations import Activations
from .backprop import Backprop
from .bias_correction import BiasCorrection
from .boundary import Boundary
from .classic_run import ClassicRun
from .comparison import Comparison
from .contours import Contours
from .convergence_map import ConvergenceMap
from .effective_rate import EffectiveRate
from .epsilon import Epsilon
from .forgetting import Forgetting
from .formula import Formula
from .inspector import Inspector
from .learned import Learned
from .line_fit import LineFit
from .loss_plane import LossPlane
from .momentum_race import MomentumRace
from .normalise import Normalise
from .overflow import Overflow
from .past_gradients import PastGradients
from .predict import predict
from .race import Race
from .rare_feature import RareFeature
from .recorded_study import RecordedStudy
from .relief import Relief
from .side_by_side import SideBySide
from .softmax import Softmax
from .stability import Stability
from .step_or_epoch import StepOrEpoch
from .table_reader import TableReader
from .three_frameworks import ThreeFrameworks
from .trainer import Trainer
from .translator import Translator
from .two_forms import TwoForms

__all__ = [
    "Activations",
    "Backprop",
    "BiasCorrection",
    "Boundary",
    "ClassicRun",
    "Comparison",
    "Contours",
    "ConvergenceMap",
    "EffectiveRate",
    "Epsilon",
    "Forgetting",
    "Formula",
    "Inspector",
    "Learned",
    "LineFit",
    "LossPlane",
    "MomentumRace",
    "Normalise",
    "Overflow",
    "PastGradients",
    "Race",
    "RareFeature",
    "RecordedStudy",
    "Relief",
    "SideBySide",
    "Softmax",
    "Stability",
    "StepOrEpoch",
    "TableReader",
    "ThreeFrameworks",
    "Trainer",
    "Translator",
    "TwoForms",
    "predict",
]
