"""Where to turn for the names of Weka that are not those of a learner or step of Fantail."""

from typing import NamedTuple


class Advice(NamedTuple):
    text: str
    scheme: str = ""
    """The learner or step that the text leads to, if it is one."""


def _same(scheme: str) -> Advice:
    return Advice(f"{scheme} does this", scheme)


def _nearest(scheme: str) -> Advice:
    return Advice(f"Not in Fantail. The nearest is {scheme}", scheme)


_ADVICE = {
    # Learners
    "NaiveBayesUpdateable NaiveBayesSimple": _same("NaiveBayes"),
    "NaiveBayesMultinomialUpdateable": _same("NaiveBayesMultinomial"),
    "NaiveBayesMultinomialText": Advice(
        "Add the step Text to words, then use NaiveBayesMultinomial", "NaiveBayesMultinomial"
    ),
    "SimpleCart": _same("CART"),
    "IB1": _same("IBk"),
    "BayesNet": _nearest("NaiveBayes"),
    "SimpleLogistic SGD SGDText LMT": _nearest("Logistic"),
    "LibSVM LibLINEAR VotedPerceptron": _nearest("SMO"),
    "SMOreg GaussianProcesses": _nearest("LinearRegression"),
    "KStar LWL": _nearest("IBk"),
    "LogitBoost AdditiveRegression": _nearest("AdaBoostM1"),
    "RandomCommittee RandomSubSpace": _nearest("RandomForest"),
    "RandomizableFilteredClassifier": _nearest("FilteredClassifier"),
    "HoeffdingTree": _nearest("J48"),
    "M5Rules RegressionByDiscretization": _nearest("M5P"),
    "Prism": _nearest("JRip"),
    "UserClassifier": Advice("Use Visualize ▸ Tree by hand"),
    "CVParameterSelection GridSearch IterativeClassifierOptimizer": Advice("Use Classify ▸ Sweep"),
    "MultiScheme": Advice("Run each learner, and compare them in the list of runs"),
    "ThresholdSelector": Advice("Choose a threshold in Classify ▸ Curves"),
    "MultiClassClassifier MultiClassClassifierUpdateable": Advice(
        "Not needed: every classifier takes many classes"
    ),
    "WeightedInstancesHandlerWrapper": Advice("Not needed: every learner takes weighted rows"),
    "InputMappedClassifier": Advice("Not needed: a test file's columns and labels are matched by name"),
    "SerializedClassifier": Advice("Drop a saved model on the window"),
    "Canopy FarthestFirst XMeans": _nearest("SimpleKMeans"),
    "Cobweb": _nearest("HierarchicalClusterer"),
    "MakeDensityBasedClusterer": _nearest("EM"),
    "FPGrowth": Advice("Apriori finds the same kind of rules", "Apriori"),
    "FilteredClusterer FilteredAssociator MultiFilter PartitionedMultiFilter AllFilter": Advice(
        "Add the steps to the recipe, in Preprocess: every tab uses it"
    ),
    # Filters
    "NumericToNominal StringToNominal NominalToString NumericToDate DateToNumeric": _same("Retype"),
    "OrdinalToNumeric SortLabels SwapValues ClassOrder ChangeDateFormat": _nearest("Retype"),
    "ClassAssigner": _same("ChooseClass"),
    "RenameAttribute": _same("Rename"),
    "MergeTwoValues MergeManyValues RenameNominalValues": _same("MergeLabels"),
    "MergeNominalValues": _nearest("MergeLabels"),
    "RemoveByName RemoveType RandomSubset": _nearest("Remove"),
    "RemoveRange": _same("RemoveRows"),
    "RemoveFrequentValues": _nearest("RemoveWithValues"),
    "RemoveFolds StratifiedRemoveFolds": _nearest("RemovePercentage"),
    "ReservoirSample": _nearest("Resample"),
    "RemoveMisclassified": Advice("Select the rows in Classify ▸ Errors, and remove them in Preprocess"),
    "Add AddUserFields MathExpression NumericTransform NumericToBinary NumericCleaner CartesianProduct "
    "ReplaceMissingWithUserConstant FirstOrder": Advice(
        "Write it as a formula, with AddExpression", "AddExpression"
    ),
    "InterquartileRange": Advice(
        "Remove outliers by a formula, with SubsetByExpression", "SubsetByExpression"
    ),
    "Center": _nearest("Standardize"),
    "PKIDiscretize": Advice("Discretize does this, with bins of equal frequency", "Discretize"),
    "ClusterMembership": _nearest("AddCluster"),
    "FixedDictionaryStringToWordVector": _nearest("StringToWordVector"),
    "RandomProjection KernelFilter": _nearest("PrincipalComponents"),
    "ReplaceWithMissingValue": _nearest("AddNoise"),
    "ClassConditionalProbabilities PartitionMembership": _nearest("AddClassification"),
    "NonSparseToSparse SparseToNonSparse": Advice("Not needed: columns are stored sparsely where that pays"),
    "AddValues": Advice("Not needed: a test file may have labels that the training data lacks"),
    "RenameRelation Obfuscate Transpose TimeSeriesDelta TimeSeriesTranslate": Advice(
        "Not in Fantail. Do it in a spreadsheet, and open the result"
    ),
    # Weka's windows
    "KnowledgeFlow Workbench": Advice(
        "The recipe in Preprocess is the flow. Export copies a run as a script"
    ),
    "Experimenter PairedTTester PairedCorrectedTTester": Advice("Use the Experiment tab"),
    "SimpleCLI": Advice("Put fantail before Weka's command, in a terminal"),
    "BoundaryVisualizer": Advice("Use Classify ▸ Boundary"),
    "TreeVisualizer": Advice("Use Classify ▸ Tree"),
    "ThresholdCurve CostCurve MarginCurve CostBenefitAnalysis": Advice("Use Classify ▸ Curves"),
    "ArffViewer": Advice("Use Preprocess ▸ Rows"),
    "ArffLoader CSVLoader C45Loader LibSVMLoader JSONLoader TextDirectoryLoader DatabaseLoader": Advice(
        "Drop the file or folder on the window. File ▸ Import options has the choices"
    ),
    "ArffSaver CSVSaver": Advice("Use File ▸ Save data as"),
    "BestFirst GreedyStepwise Ranker CfsSubsetEval WrapperSubsetEval "
    "InfoGainAttributeEval GainRatioAttributeEval CorrelationAttributeEval OneRAttributeEval "
    "ReliefFAttributeEval SymmetricalUncertAttributeEval": Advice("Use the Select attributes tab"),
    "ClassifierSubsetEval ClassifierAttributeEval": Advice(
        "Not in Fantail. The nearest is WrapperSubsetEval, in the Select attributes tab"
    ),
}
WEKA_NAMES = {name: advice for names, advice in _ADVICE.items() for name in names.split()}


def advice_on(name: str) -> Advice | None:
    """For a name in any letter case."""
    return next((advice for known, advice in WEKA_NAMES.items() if known.lower() == name.lower()), None)
