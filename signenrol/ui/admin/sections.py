"""Base classes for tabbed administration pages, and the action card that their tabs share."""

from collections.abc import Callable, Mapping
from typing import override

from PySide6.QtWidgets import QTabWidget, QWidget

from signenrol.ui.common.context import AppContext
from signenrol.ui.common.icons import IconView
from signenrol.ui.common.labels import Label
from signenrol.ui.common.layout import LARGE_GAP_PX, create_column, create_row, create_scroll_area
from signenrol.ui.common.page import Page, create_page_header
from signenrol.ui.common.panels import Banner, Card
from signenrol.ui.common.tasks import BackgroundTask
from signenrol.ui.common.theme import Severity

_ICON_PX = 48


class Section(QWidget):
    """One tab of a `SectionedPage`.

    Reads and writes have separate tasks, so that starting one does not discard the other's result.
    """

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self.context = context
        self.banner = Banner()
        self.read_task, self.write_task = BackgroundTask(self), BackgroundTask(self)

    def reload_data(self) -> None:
        """Reload the tab's data. Called whenever the tab becomes current."""

    def get_unsaved_warning(self) -> str | None:
        """Return a sentence describing unsaved edits, or None."""
        return None

    def run_read[Result](
        self, work: Callable[[], Result], on_success: Callable[[Result], object]
    ) -> None:
        """Run the query `work` off the GUI thread, and pass its result to `on_success`."""
        self.read_task.run(work, on_success, self.banner.show_error)

    def run_write[Result](
        self, work: Callable[[], Result], on_success: Callable[[Result], object]
    ) -> None:
        """Clear the banner, run the update `work` off the GUI thread, and call `on_success`."""
        self.banner.clear()
        self.write_task.run(work, on_success, self.banner.show_error)


class SectionedPage(Page):
    """A page of tabs, each constructed when it first becomes current."""

    def set_sections(
        self, title: str, subtitle: str, sections: Mapping[type[Section], str]
    ) -> None:
        """Lay out the page. `sections` maps each section class to its tab title."""
        self._section_classes = list(sections)
        self._sections: dict[type[Section], Section] = {}
        self._tabs = QTabWidget()
        self._tabs.tabBar().setAccessibleName(title)
        self._tab_layouts = [create_column() for _ in sections]
        for layout, label in zip(self._tab_layouts, sections.values(), strict=True):
            self._tabs.addTab(create_scroll_area(layout), label)
        self._tabs.currentChanged.connect(self._refresh_current_section)
        self.set_content(create_page_header(title, subtitle), (self._tabs, 1))

    @property
    def current_section(self) -> Section:
        """The section of the current tab, constructed on first access."""
        index = self._tabs.currentIndex()
        section_class = self._section_classes[index]
        if section_class not in self._sections:
            self._sections[section_class] = section_class(self.context)
            self._tab_layouts[index].addWidget(self._sections[section_class])
        return self._sections[section_class]

    def select_section(self, section_class: type[Section]) -> None:
        """Make the tab of `section_class` current."""
        self._tabs.setCurrentIndex(self._section_classes.index(section_class))

    @override
    def on_activated(self, subject: object) -> None:
        if isinstance(subject, type) and issubclass(subject, Section):
            self.select_section(subject)
        self._refresh_current_section()
        self._tabs.setFocus()

    @override
    def get_unsaved_warning(self) -> str | None:
        return next(
            filter(None, (section.get_unsaved_warning() for section in self._sections.values())),
            None,
        )

    def _refresh_current_section(self) -> None:
        self.current_section.banner.clear()
        self.current_section.reload_data()


def create_action_card(icon: str, title: str, text: str | QWidget, *actions: QWidget) -> Card:
    """Return a card with `icon`, `title` above `text`, and the `actions` buttons on the right."""
    description = Label(text, "muted") if isinstance(text, str) else text
    icon_view = IconView(icon, Severity.INFO, _ICON_PX, circled=True)
    return Card(
        create_row(
            icon_view,
            (create_column(Label(title, "heading"), description, gap=2), 1),
            *actions,
            gap=LARGE_GAP_PX,
        )
    )
