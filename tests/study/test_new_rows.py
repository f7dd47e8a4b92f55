import pickle

import pytest

import ensemble_workbench as ew
from ensemble_workbench.data.messages import Note, ReadingError
from ensemble_workbench.study.new_rows import predict_file, remember_file


@pytest.mark.parametrize("method", ["bagging", "reject-option"])
def test_lines_ids_answers_and_notes(tmp_path, method):
    old, new = tmp_path / "old.csv", tmp_path / "new.csv"
    old.write_text("id,plan,y\n" + "".join(f"{i},{'ab'[i % 2]},{i % 2}\n" for i in range(8)))
    new.write_text('id,plan,remark\n007,a,"two\nlines"\n\n1.10,b,x\n')
    task = ew.prepare(ew.read_table(old), "y", drop=["id"])
    model = ew.make(method).fit(task.X, task.y)
    remember_file(model, task, {})
    said = predict_file(model, new, include=["remark"])
    assert said.lines.tolist() == [2, 5]
    assert said.ids.to_dict("list") == {"id": ["007", "1.10"], "remark": ["two\nlines", "x"]}
    assert said.answers.prediction.tolist() == [0, 1]
    assert said.notes == ["No prediction for 1 blank line: 4."]


@pytest.mark.parametrize("kind", [Note, ReadingError])
def test_a_message_keeps_its_parts_when_copied(kind):
    message = pickle.loads(pickle.dumps(kind("Name one.", "sheet")))
    assert (message.problem, message.option) == ("Name one.", "sheet")
    assert str(message) == "Name one. Use sheet= (--sheet on the command line)."
