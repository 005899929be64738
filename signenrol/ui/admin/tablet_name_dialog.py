"""The dialog that names a tablet which the operating system does not identify."""

from functools import partial

from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from signenrol.machine import read_tablet_name
from signenrol.services.session import Session
from signenrol.services.tablet_name import set_tablet_name
from signenrol.ui.common.dialogs import Dialog
from signenrol.ui.common.fields import create_field
from signenrol.ui.common.labels import Label


class TabletNameDialog(Dialog):
    """Edits this machine's tablet name, and is accepted once that is saved."""

    def __init__(self, parent: QWidget, session: Session) -> None:
        tablet_name = read_tablet_name()
        model_edit = QLineEdit(tablet_name.model)
        original_box = QCheckBox(self.tr("Earlier enrolments were all made on this model"))
        original_box.setChecked(tablet_name.is_original_model)
        if tablet_name.model:  # another model cannot also be the original one
            model_edit.textEdited.connect(lambda: original_box.setChecked(False))

        def save_name() -> None:
            is_original = original_box.isChecked()
            work = partial(
                set_tablet_name, session, model_edit.text(), is_original_model=is_original
            )
            self.run_task(work, lambda _: None)

        description = self.tr(
            "This system does not say which tablet is connected. Signatures are compared more "
            "closely when they come from the same model, so give it the same name at every kiosk."
        )
        hint = self.tr("As on its label. Change it whenever you connect another model.")
        original_hint = self.tr(
            "For enrolments from a release that did not ask for this name, and so did not record "
            "the tablet. Tick it at every kiosk with this model, or at none."
        )
        super().__init__(
            parent,
            self.tr("Name the tablet"),
            Label(description),
            create_field(self.tr("Make and model"), model_edit, hint),
            original_box,
            Label(original_hint, "caption"),
            action=self.tr("Save"),
            on_action=save_name,
        )
        model_edit.setFocus()
