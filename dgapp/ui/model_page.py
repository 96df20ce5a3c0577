"""The Model step: the method and its settings."""

from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QDoubleSpinBox,
    QRadioButton,
    QSpinBox,
    QToolButton,
    QWidget,
)

from dgapp.core.methods import METHODS, Layout, method_for
from dgapp.core.study import MAX_GUIDANCE, MAX_SEED, Analysis
from dgapp.ui.widgets import ProblemBanner, button, card, column, label, panel, row, scrolling

_LAYOUTS = {
    Layout.JOINT: "Together: look for regions that matter in all blocks at once (recommended)",
    Layout.SINGLE: "Separately: fit each block on its own",
    Layout.CONCATENATED: "Pooled: treat all blocks as one long list of measures",
}


def _hint(text: str) -> QWidget:
    hint = label(text, "muted")
    hint.setIndent(22)
    return hint


class OptionalNumber(QWidget):
    """A number that applies only while its box is ticked."""

    edited = Signal()

    def __init__(self, text: str, tip: str, spin: QSpinBox | QDoubleSpinBox) -> None:
        super().__init__()
        self.box, self.spin = QCheckBox(text), spin
        spin.setAccessibleName(text)
        spin.setMinimumWidth(100)
        self.setToolTip(tip)
        self.setLayout(row(self.box, spin, None))
        self.box.clicked.connect(self.edited)
        spin.valueChanged.connect(self.edited)

    @property
    def value(self) -> float | None:
        return self.spin.value() if self.box.isChecked() else None

    def show_value(self, value: Any) -> None:
        self.box.setChecked(value is not None)
        self.spin.setEnabled(value is not None)
        if value is not None and value != self.spin.value():
            self.spin.blockSignals(True)
            self.spin.setValue(value)
            self.spin.blockSignals(False)


class ModelPage(QWidget):
    edited = Signal(object)
    run_requested = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._analysis = Analysis(method="dgmm")
        self._block_count = 1
        self.problem = ProblemBanner()
        self.run_button = button("Run the analysis", self.run_requested.emit, "primary")
        self._method = label(role="info")

        self.guided = QCheckBox("Diagnosis guidance (recommended)")
        self.guided.setToolTip("The λ2 term of the DGMM paper")
        self.layouts = {layout: QRadioButton(text) for layout, text in _LAYOUTS.items()}
        self.compare = QCheckBox("Compare with baselines")
        self.cap = OptionalNumber(
            "Keep at most this many regions:",
            "Tuning then considers only models this small",
            QSpinBox(minimum=1, maximum=99_999, value=10),
        )
        self.sparsity = OptionalNumber(
            "Fix the sparsity at:",
            "λ / λmax, where the paper's λ1 is n λ. At 1, nothing is selected.",
            QDoubleSpinBox(decimals=4, minimum=0.0001, maximum=1, singleStep=0.05, value=0.2),
        )
        self.guidance = OptionalNumber(
            "Fix the strength of guidance at:",
            "2 n λ2, in the paper's terms. At 0, there is no guidance.",
            QDoubleSpinBox(decimals=2, maximum=MAX_GUIDANCE, value=10),
        )
        self.seed = QSpinBox(maximum=MAX_SEED)
        self.seed.setAccessibleName("Random seed")
        self.published = QCheckBox("Follow the protocol as published")
        self.expert_button = QToolButton(autoRaise=True)
        self.expert_button.setText("Expert settings")
        self.expert_button.setCheckable(True)
        self.expert_button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self._lay_out()
        self._connect()
        self._unfold(False)

    def _lay_out(self) -> None:
        self._blocks = card(
            label("How to use the blocks of measures", "heading"), *self.layouts.values()
        )
        self._expert = card(
            label(
                "Sparsity and guidance are tuned by cross-validation unless fixed here.", "muted"
            ),
            self.sparsity,
            _hint(
                "Near 0 keeps almost everything, and 1 keeps nothing. Not with a limit on regions."
            ),
            self.guidance,
            row(label("Random seed, which decides the folds:", wrap=False), self.seed, None),
            self.published,
            _hint(
                "For replicating the DGMM paper only: its results can be optimistic. "
                "Not with a limit on regions."
            ),
        )
        settings = column(
            card(
                self.guided,
                _hint("Favours measures that differ by diagnosis as well as by the gene."),
                self.compare,
                _hint("Also runs the other methods on the same folds. This takes longer."),
                self.cap,
                _hint(
                    "For a short list, which may predict less well. "
                    "Not with a fixed sparsity or the published protocol."
                ),
            ),
            self._blocks,
            row(self.expert_button, None),
            self._expert,
            None,
        )
        area = scrolling(panel(settings))
        header = row(label("Model", "title"), None, self.run_button)
        self.setLayout(column(header, self.problem, self._method, area, grow=area))

    def _connect(self) -> None:
        for choice in (self.guided, *self.layouts.values()):
            choice.clicked.connect(self._method_edited)
        self.compare.clicked.connect(lambda on: self._edit(compare=on))
        self.cap.edited.connect(lambda: self._edit(max_regions=self.cap.value))
        self.sparsity.edited.connect(lambda: self._edit(sparsity=self.sparsity.value))
        self.guidance.edited.connect(lambda: self._edit(guidance=self.guidance.value))
        self.seed.valueChanged.connect(lambda seed: self._edit(seed=seed))
        self.published.clicked.connect(
            lambda on: self._edit(protocol="as published" if on else "default")
        )
        self.expert_button.toggled.connect(self._unfold)

    def show_analysis(self, analysis: Analysis, blocks: int) -> None:
        self._analysis = analysis
        self._block_count = blocks
        self._blocks.setVisible(blocks > 1)
        self._refresh()
        # Settings that differ from the defaults are never out of sight.
        fixed = analysis.sparsity or analysis.guidance is not None
        self.expert_button.setChecked(bool(fixed or analysis.seed or analysis.as_published))

    def _refresh(self) -> None:
        analysis, method = self._analysis, METHODS[self._analysis.method]
        testing = (
            "As published, the data are adjusted before cross-validation, which can flatter it."
            if analysis.as_published
            else "It is tested by cross-validation, on people whom it has not seen."
        )
        summary = method.summary(self._block_count).lower()
        self._method.setText(f"Method: {method.label} ({summary}). {testing}")
        self.guided.setChecked(method.guided)
        self.layouts[method.layout].setChecked(True)
        self.compare.setChecked(analysis.compare)
        apart = method.layout is Layout.SINGLE and self._block_count > 1
        self.cap.box.setText(f"Keep at most this many regions or measures{' per block' * apart}:")
        self.cap.show_value(analysis.max_regions)
        self.sparsity.show_value(analysis.sparsity)
        self.guidance.show_value(analysis.guidance)
        self.seed.setValue(analysis.seed)
        self.published.setChecked(analysis.as_published)
        self.cap.setEnabled(not analysis.sparsity and not analysis.as_published)
        self.sparsity.setEnabled(not analysis.max_regions)
        self.published.setEnabled(not analysis.max_regions)
        self.guidance.setEnabled(
            method.guided or analysis.compare or self.guidance.value is not None
        )

    def _method_edited(self) -> None:
        layout = next(layout for layout, choice in self.layouts.items() if choice.isChecked())
        self._edit(method=method_for(layout, self.guided.isChecked()).key)

    def _edit(self, **changes: object) -> None:
        analysis = Analysis.model_validate(self._analysis.model_dump() | changes)
        if analysis != self._analysis:
            self._analysis = analysis
            self._refresh()
            self.edited.emit(analysis)

    def _unfold(self, open_: bool) -> None:
        self._expert.setVisible(open_)
        self.expert_button.setArrowType(
            Qt.ArrowType.DownArrow if open_ else Qt.ArrowType.RightArrow
        )
