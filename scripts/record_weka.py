"""Record what WEKA's combiners make of fixed members' outputs, for tests/combiners/test_weka.py.

python scripts/record_weka.py PATH/TO/weka.jar

It needs a JDK and WEKA 3.6, the last line to include StackingC. Each WEKA member only repeats
its columns of the table, so both programs combine the very same numbers.
"""

import json
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

import numpy as np
from sklearn.model_selection import train_test_split

import ensemble_workbench as ew

TARGET = Path(__file__).parents[1] / "tests/combiners/weka.json"
REGRESSION = "weka.classifiers.meta.ClassificationViaRegression -W weka.classifiers."
COMBINERS = {  # the class, and its options
    "sum-rule": ("Vote", "-R AVG"),
    "product-rule": ("Vote", "-R PROD"),
    "min-rule": ("Vote", "-R MIN"),
    "max-rule": ("Vote", "-R MAX"),
    "stackingc": ("StackingC", '-M "weka.classifiers.functions.LinearRegression -S 1 -C"'),
    "stacking-mlr": ("Stacking", f'-M "{REGRESSION}functions.LinearRegression -- -S 1 -C"'),
    "smm5": ("Stacking", f'-M "{REGRESSION}trees.M5P"'),
}
PROGRAM = """
import java.io.FileReader;
import weka.classifiers.*;
import weka.core.*;

public class Repeat extends Classifier {
    int member;

    public void buildClassifier(Instances rows) {}

    public double[] distributionForInstance(Instance row) {
        double[] said = new double[row.numClasses()];
        for (int c = 0; c < said.length; c++) said[c] = row.value(member * said.length + c);
        return said;
    }

    public static void main(String[] args) throws Exception {
        Instances rows = new Instances(new FileReader(args[0]));
        rows.setClassIndex(rows.numAttributes() - 1);
        Classifier[] members = new Classifier[rows.classIndex() / rows.numClasses()];
        for (int t = 0; t < members.length; t++) ((Repeat) (members[t] = new Repeat())).member = t;
        Classifier model = forName("weka.classifiers.meta." + args[2], Utils.splitOptions(args[3]));
        ((MultipleClassifiersCombiner) model).setClassifiers(members);
        int nTrain = Integer.parseInt(args[1]);
        model.buildClassifier(new Instances(rows, 0, nTrain));
        for (int i = nTrain; i < rows.numInstances(); i++)
            System.out.println(java.util.Arrays.toString(model.distributionForInstance(rows.instance(i))));
    }
}
"""


def ask_weka(jar: str, proba: np.ndarray, y: np.ndarray, n_train: int, ids: list[str]) -> dict:
    """For each combiner, its probabilities on the rows after the first `n_train`."""
    flat = proba.reshape(len(y), -1)
    lines = ["@relation outputs", *(f"@attribute p{j} numeric" for j in range(flat.shape[1]))]
    lines += [f"@attribute class {{{','.join(map(str, range(proba.shape[2])))}}}", "@data"]
    lines += [",".join(map(str, [*row, label])) for row, label in zip(flat, y, strict=True)]
    with TemporaryDirectory() as folder:
        source, table = Path(folder, "Repeat.java"), Path(folder, "outputs.arff")
        source.write_text(PROGRAM)
        table.write_text("\n".join(lines))
        subprocess.run(["javac", "-cp", jar, source], check=True)
        java = ["java", "-cp", os.pathsep.join([jar, folder]), "Repeat", table, str(n_train)]
        printed = {id: subprocess.check_output([*java, *COMBINERS[id]], text=True) for id in ids}
    return {
        id: np.round([json.loads(line) for line in text.splitlines()], 6).tolist()
        for id, text in printed.items()
    }


def main(jar: str) -> None:
    X, labels = ew.load_dataset("vehicle")
    X, X_held, y, y_held = train_test_split(
        X, labels.factorize(sort=True)[0], test_size=260, random_state=0
    )
    pool = [ew.learners.NaiveBayes(), ew.learners.Neighbours(), ew.learners.Logistic()]
    said = ew.make("sum-rule", pool=pool).fit(X, y).outputs(X_held).proba
    # Thousandths that add up exactly, with none 0: WEKA's product has no floor.
    counts = np.floor(996 * said).astype(int) + 1
    counts[:, :, 0] += 1000 - counts.sum(axis=2)
    record = {
        "weka": ZipFile(jar).read("weka/core/version.txt").decode().strip(),
        "n_train": 200,
        "y": y_held.tolist(),
        "thousandths": counts.tolist(),
    } | ask_weka(jar, counts / 1000, y_held, 200, list(COMBINERS))
    fields = (f'"{key}": {json.dumps(value, separators=",:")}' for key, value in record.items())
    TARGET.write_text("{\n" + ",\n".join(fields) + "\n}\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
