"""The version, the licence and the notices that the atlases require."""

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QPlainTextEdit, QWidget

from dgapp import __version__
from dgapp.core.resources import RESOURCES
from dgapp.ui.widgets import column, label


class AboutDialog(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("About dgapp")
        self.resize(820, 560)
        files = (
            RESOURCES / "atlases" / "NOTICE.txt",
            RESOURCES / "examples" / "csf" / "CREDIT.txt",
            *sorted((RESOURCES / "atlases" / "licenses").iterdir()),
            *RESOURCES.glob("THIRD-PARTY-LICENCES.txt"),  # in a built app, which has its libraries
        )
        self.notices = QPlainTextEdit(readOnly=True)
        self.notices.setAccessibleName("Third-party notices")
        self.notices.setPlainText(
            "\n\n".join(f"—— {file.name} ——\n{file.read_text(encoding='utf-8')}" for file in files)
        )
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        buttons.rejected.connect(self.reject)
        summary = label(
            "For research only, not for clinical decisions. Free software under the GNU General "
            "Public License, version 3 or later, with no warranty. DGMM is the method of Hao et "
            "al., Neuroinformatics 2016, and DSCCA that of Yan et al., Pacific Symposium on "
            "Biocomputing 2017."
        )
        title = label(f"dgapp {__version__}", "title")
        self.setLayout(column(title, summary, self.notices, buttons, margin=14))
