"""What lists do with a choice."""

from harness import refused

CUSTOM = """
<button role="combobox" aria-label="Fruit" aria-controls="list" onclick="list.hidden = false">Choose</button>
<div id="list" role="listbox" hidden><p role="option">Apple<p role="option">Pear<p role="option">Plum</div>
<script>list.onclick = ({ target }) => {
    const shown = { Apple: 'Choose', Pear: 'Plum', Plum: 'Plum' }[target.textContent];
    [list.hidden, document.querySelector('button').textContent] = [true, shown];
}</script>"""


def test_a_custom_list_is_read_back(task, pages):
    task.snapshot(pages.add(CUSTOM))
    assert "does not show it" in task.act("select", ref="e1", values=["Apple"])["note"]
    with refused("ACTION_FAILED", "Pear", status="completed"):
        task.act("select", ref="e1", values=["Pear"])
    assert "note" not in task.act("select", ref="e1", values=["Plum"])


def test_keys_reach_an_open_list_or_are_refused(task, pages, engine):
    task.snapshot(pages.add("<select id=list><option>Apple<option>Pear</select>"))
    task.act("click", ref="e1", expectSelector=":open")
    if engine == "firefox":
        for kind, params in ("press", {"key": "End"}), ("press", {"key": "End", "ref": "e1"}), ("type", {"text": "P"}):
            with refused("UNSUPPORTED", "select", status="not-started"):
                task.act(kind, **params)
        task.act("click", ref="e1", expectJs="!list.matches(':open')")
    task.act("press", key="End")
    task.act("press", key="Tab", expectJs="list.value === 'Pear'")


def test_a_choice_closes_the_list_that_a_click_has_opened(task, pages):
    task.snapshot(pages.add("<select id=list><option>Apple<option>Pear</select>"))
    task.act("click", ref="e1", expectSelector=":open")
    task.act("select", ref="e1", values=["Pear"], expectJs="!list.matches(':open')")
    task.act("press", key="Tab")
    assert task.js("list.value") == "Pear"


def test_a_field_with_suggestions_is_left_to_fill(task, pages):
    task.snapshot(pages.add("<input id=city list=cities><datalist id=cities><option>Paris</datalist>"))
    with refused("INVALID_PARAMS", "Use fill", status="not-started"):
        task.act("select", ref="e1", values=["Paris"])
    assert task.js("city.value") == ""
