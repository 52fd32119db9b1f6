"""The Threads view, and the rows beneath a line that waits. The numbers are those of `loading`."""

from playwright.sync_api import expect

from tests.threads.traces import loading
from tests.views.traces import NASTY, training


def test_each_thread_has_its_lines_with_work_and_idle_time(show):
    report = show(loading())
    report.tab("Threads")
    assert report.rows()[:6] == [
        "~810 ms ~100 ms 10 loader",
        "600 ms 600 ms In[1]:2 x = read(i) load",
        "~210 ms ~100 ms ~210 ms 10 In[1]:3 q.put(augment(x)) load",
        "300 ms ~1.70 s log-0_# (2 threads)",
        "300 ms 300 ms In[1]:4 log(x) load",
        "~1.70 s (outside your code)",
    ]
    report.row("2 threads").click()
    expect(report.row("log(x)")).to_have_count(0)


def test_the_selection_leads_from_a_wait_to_the_lines_that_it_was_for(show):
    report = show(loading())
    report.tab("Source")
    rows = report.rows()
    at = next(at for at, row in enumerate(rows) if "q.get()" in row)
    assert rows[at + 1] == "~540 ms └ waits for In[1]:2 x = read(i) in thread loader"
    report.row("q.get()").click()
    report.tab("Threads")
    expect(report.marked).to_contain_text(["read(i)", "q.put", "q.get()"])
    report.row("log(x)").click()
    expect(report.chips).to_contain_text(["In[1]:4"])
    expect(report.marked).to_have_count(1)


def test_a_threads_name_stays_text(show):
    report = show(loading(name=NASTY[9:]))
    report.tab("Threads")
    assert report.rows()[0].endswith(NASTY[9:])


def test_without_other_threads_there_is_no_tab(show):
    expect(show(training()).root.get_by_role("tab", name="Threads")).to_have_count(0)
