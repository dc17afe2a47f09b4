import java.beans.PropertyDescriptor;
import java.io.File;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.List;
import javax.swing.DefaultListModel;
import weka.classifiers.AbstractClassifier;
import weka.classifiers.Classifier;
import weka.core.Instances;
import weka.core.Range;
import weka.core.converters.ConverterUtils.DataSource;
import weka.experiment.*;

/**
 * Runs 10 x 10 folds in weka.experiment. The arguments are files, then "--", then classifiers.
 * It prints a line of JSON with the seconds, and each cell's mean percent correct and its mark against the first.
 */
public class WekaExperiment {
    public static void main(String[] args) throws Exception {
        int dashes = Arrays.asList(args).indexOf("--");
        DefaultListModel<File> files = new DefaultListModel<>();
        for (int i = 0; i < dashes; i++) files.addElement(new File(args[i]));
        Classifier[] learners = new Classifier[args.length - dashes - 1];
        for (int i = 0; i < learners.length; i++) learners[i] = AbstractClassifier.forName(args[dashes + 1 + i], null);
        File output = Files.createTempFile("experiment", ".arff").toFile();
        output.deleteOnExit();

        long start = System.nanoTime();
        run(files, learners, output);
        double seconds = (System.nanoTime() - start) / 1e9;

        ResultMatrix table = compare(DataSource.read(output.getPath()));
        String[] cells = new String[dashes * learners.length];
        for (int i = 0; i < cells.length; i++) {
            int row = i / learners.length, column = i % learners.length, mark = table.getSignificance(column, row);
            String symbol = mark == ResultMatrix.SIGNIFICANCE_WIN ? "v" : mark == ResultMatrix.SIGNIFICANCE_LOSS ? "*" : "";
            cells[i] = "[" + table.getMean(column, row) + ", \"" + symbol + "\"]";
        }
        System.out.println("\n{\"seconds\": " + seconds + ", \"cells\": " + List.of(cells) + "}");
    }

    private static void run(DefaultListModel<File> files, Classifier[] learners, File output) throws Exception {
        ClassifierSplitEvaluator evaluator = new ClassifierSplitEvaluator();
        CrossValidationResultProducer producer = new CrossValidationResultProducer();
        producer.setSplitEvaluator(evaluator);
        InstancesResultListener listener = new InstancesResultListener();
        listener.setOutputFile(output);
        Experiment experiment = new Experiment();
        experiment.setResultProducer(producer);
        experiment.setResultListener(listener);
        experiment.setPropertyPath(new PropertyNode[] {
            property(producer, "splitEvaluator", evaluator), property(evaluator, "classifier", learners[0])
        });
        experiment.setPropertyArray(learners);
        experiment.setUsePropertyIterator(true);
        experiment.setDatasets(files);
        experiment.setRunLower(1);
        experiment.setRunUpper(10);
        experiment.initialize();
        experiment.runExperiment();
        experiment.postProcess();
    }

    private static PropertyNode property(Object owner, String name, Object value) throws Exception {
        return new PropertyNode(value, new PropertyDescriptor(name, owner.getClass()), owner.getClass());
    }

    private static ResultMatrix compare(Instances results) throws Exception {
        PairedCorrectedTTester tester = new PairedCorrectedTTester();
        tester.setInstances(results);
        tester.setRunColumn(results.attribute("Key_Run").index());
        tester.setFoldColumn(results.attribute("Key_Fold").index());
        tester.setDatasetKeyColumns(new Range("" + (results.attribute("Key_Dataset").index() + 1)));
        tester.setResultsetKeyColumns(new Range("" + (results.attribute("Key_Scheme").index() + 1)));
        tester.multiResultsetFull(0, results.attribute("Percent_correct").index());
        return tester.getResultMatrix();
    }
}
