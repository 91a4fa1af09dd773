"""What a list of a page's own making does with a choice."""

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
