RECORD = {
    "id": "a",
    "tokens": ["big", "cat", "\x1b[2J"],
    "spans": [[1, 2, "X"], [0, 1, "Y"]],
    "translation": ["一只", "猫"],
    "links": [[1, 1]],
}


def test_wide_characters_line_up_and_control_characters_are_inert(desk):
    desk.project([RECORD])
    shown = desk.ok("view", "report", "--id", "a").out
    assert "\n0    1\n一只 猫\n     [1]\n" in shown
    assert "it has no link" in shown
    assert "\x1b" not in shown


def test_a_wrong_id_or_file_gets_a_message(desk):
    desk.project([RECORD])
    assert "no sentence has the id or number 'b'" in desk.refused("view", "report", "--id", "b")
    assert "annotated:1: this is not a report" in desk.refused("view", "annotated", "-o", "page")
    desk.write("report", [desk.records("report")[0] | {"spans": [[0, 9], None]}])
    assert "report:1: this record is damaged" in desk.refused("view", "report", "-o", "page")
