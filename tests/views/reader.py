"""Uses a report in the browser as its reader does: with the mouse, the keys and the eyes."""

import contextlib

from playwright.sync_api import expect

from tests.views.traces import MS

_ROW_PX = 16
_NEXT_PAINT = "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"


class Reader:
    def __init__(self, within):
        self.root = within.locator(".report")
        self.page = self.root.page
        self.canvas = self.root.locator("canvas.lanes")
        self.status = self.root.locator(".status")
        self.tooltip = self.root.get_by_role("tooltip")
        self.chips = self.root.locator(".chip")
        self.marked = self.root.locator('[role="row"][aria-selected="true"]')
        expect(self.root).to_be_visible()

    def settle(self):
        self.root.evaluate(f"() => {_NEXT_PAINT}")  # It may be in a frame.

    def view_ms(self):
        """Return the times at the two edges of the timeline."""
        self.settle()
        frame = self.root.locator(".frame")
        return [float(frame.get_attribute(f"data-{edge}")) / MS for edge in ("start", "end")]

    def point(self, *place):
        """Return where a place of the timeline is on the page."""
        offset, box = self._offset(*place), self.canvas.bounding_box()
        return box["x"] + offset["x"], box["y"] + offset["y"]

    def hover(self, *place):
        self.canvas.hover(position=self._offset(*place))

    def click(self, *place):
        self.canvas.click(position=self._offset(*place))

    def drag(self, start, end):
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end, steps=3)
        self.page.mouse.up()

    @contextlib.contextmanager
    def holding(self, key):
        self.page.keyboard.down(key)
        yield
        self.page.keyboard.up(key)

    def pixels(self, *place, width=1):
        """Return the red, green, blue and opacity of some pixels of the timeline, side by side."""
        offset = self._offset(*place)
        values = self.canvas.evaluate(
            "(canvas, area) => [...canvas.getContext('2d').getImageData(...area).data]",
            [int(offset["x"]), int(offset["y"]), width, 1],
        )
        return [tuple(values[at : at + 4]) for at in range(0, len(values), 4)]

    def tab(self, name):
        self.root.get_by_role("tab", name=name).click()

    def choose(self, menu, option):
        self.root.get_by_role("combobox", name=menu).select_option(option)

    def row(self, text):
        return self.root.locator(".body .row", has_text=text)

    def rows(self):
        """Return the words of each row of the open view."""
        self.settle()
        return [" ".join(row.split()) for row in self.root.locator(".body .row").all_inner_texts()]

    def _offset(self, ms, lane=None, row=0):
        """A place is a time in a row of a lane, or else on the ruler."""
        self.canvas.scroll_into_view_if_needed()
        expect(self.root.locator(".frame[data-start]")).to_be_visible()
        start, end = self.view_ms()
        name = self.root.locator(".name", has_text=lane) if lane else self.root.locator(".corner")
        top = name.evaluate("name => name.offsetTop - name.parentElement.offsetTop")
        width = self.canvas.bounding_box()["width"]
        return {"x": (ms - start) / (end - start) * width, "y": top + (row + 0.6) * _ROW_PX}
