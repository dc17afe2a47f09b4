import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.Arrays;
import weka.associations.Associator;
import weka.classifiers.Classifier;
import weka.clusterers.Clusterer;
import weka.core.Instance;
import weka.core.Instances;
import weka.core.Utils;
import weka.core.converters.ConverterUtils.DataSource;
import weka.filters.Filter;

/**
 * Times Weka on one job for each line of input, and answers with a line of JSON.
 * A job is KIND, FILE and a class with its options, separated by tabs:
 *
 *   filter     FILE  weka.filters.unsupervised.attribute.Normalize     the class is the last attribute
 *   cluster    FILE  weka.clusterers.SimpleKMeans -N 3                 on every attribute
 *   associate  FILE  weka.associations.Apriori
 *   predict    FILE  weka.classifiers.lazy.IBk                         fits, then predicts the last 1/11
 */
public class WekaJobs {
    public static void main(String[] args) throws Exception {
        BufferedReader lines = new BufferedReader(new InputStreamReader(System.in));
        Instances data = null;
        String loaded = null;
        for (String line; (line = lines.readLine()) != null; ) {
            String[] job = line.split("\t");
            try {
                data = job[1].equals(loaded) ? data : new DataSource(job[1]).getDataSet();
                loaded = job[1];
                data.setClassIndex(-1);
                String[] words = Utils.splitOptions(job[2]);
                Object scheme = Utils.forName(Object.class, words[0], Arrays.copyOfRange(words, 1, words.length));
                long start = System.nanoTime();
                Object outcome = run(job[0], scheme, data);
                double seconds = (System.nanoTime() - start) / 1e9;
                System.out.println("{\"seconds\": " + seconds + ", \"model\": " + json(outcome) + "}");
            } catch (Exception error) {
                System.out.println("{\"error\": " + json(error) + "}");
            }
        }
    }

    private static Object run(String kind, Object scheme, Instances data) throws Exception {
        if (kind.equals("cluster")) {
            ((Clusterer) scheme).buildClusterer(data);
            return scheme;
        }
        if (kind.equals("associate")) {
            ((Associator) scheme).buildAssociations(data);
            return scheme;
        }
        data.setClassIndex(data.numAttributes() - 1);
        if (kind.equals("filter")) {
            ((Filter) scheme).setInputFormat(data);
            return new Instances(Filter.useFilter(data, (Filter) scheme), 0);
        }
        int trained = data.size() - data.size() / 11;
        ((Classifier) scheme).buildClassifier(new Instances(data, 0, trained));
        int correct = 0;
        for (Instance row : data.subList(trained, data.size())) {
            correct += ((Classifier) scheme).classifyInstance(row) == row.classValue() ? 1 : 0;
        }
        return correct;
    }

    private static String json(Object value) {
        StringBuilder text = new StringBuilder("\"");
        for (char letter : value.toString().toCharArray()) {
            boolean isPlain = letter >= ' ' && letter != '"' && letter != '\\';
            text.append(isPlain ? String.valueOf(letter) : String.format("\\u%04x", (int) letter));
        }
        return text + "\"";
    }
}
