"""The Model step: the method and its settings."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QDoubleSpinBox,
    QRadioButton,
    QSpinBox,
    QToolButton,
    QWidget,
)

from dgapp.analysis.canonical.grid import guidance_from_paper
from dgapp.core.methods import METHODS, Layout, method_for
from dgapp.core.notice import InputError, listing
from dgapp.core.study import DEFAULT_ALPHA, DEFAULT_SHRINKAGE, MAX_GUIDANCE, MAX_SEED, Analysis
from dgapp.ui.optional_number import OptionalNumber
from dgapp.ui.widgets import ProblemBanner, button, card, column, label, panel, row, scrolling

_LAYOUTS = {
    Layout.JOINT: "Together: look for regions that matter in all blocks at once (recommended)",
    Layout.SINGLE: "Separately: fit each block on its own",
    Layout.CONCATENATED: "Pooled: treat all blocks as one long list of measures",
}
_CANONICAL = {
    "dscca": "With diagnosis guidance: find the link that follows the disease (recommended)",
    "scca": "Without guidance: find the strongest link, whatever it follows",
    "pma": "Without guidance, as R's PMA package does it",
}


def _hinted(control: QWidget, text: str) -> QWidget:
    hint = label(text, "muted")
    hint.setIndent(22)
    layout = column(control, hint)
    layout.setSpacing(2)
    return panel(layout)


def _fraction(value: float, step: float = 0.05, decimals: int = 4) -> QDoubleSpinBox:
    return QDoubleSpinBox(decimals=decimals, maximum=1, singleStep=step, value=value)


class ModelPage(QWidget):
    """Shows only the settings that the chosen method uses."""

    edited = Signal(object)
    run_requested = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._analysis = Analysis(method="dgmm")
        self._block_count, self._people = 1, 0
        self.problem = ProblemBanner()
        self.run_button = button("Run the analysis", self.run_requested.emit, "primary")
        self._method, self._conversion = label(role="info"), label(role="muted")
        self.beta_problem = ProblemBanner()
        self._asked = label(role="muted")
        self.clear_button = button("Leave them out", self._clear_evidence, "small")
        self._evidence = panel(row(self._asked, self.clear_button, grow=self._asked), "")

        self.guided = QCheckBox("Diagnosis guidance (recommended)")
        self.guided.setToolTip("The λ2 term of the DGMM paper")
        self.layouts = {layout: QRadioButton(text) for layout, text in _LAYOUTS.items()}
        self.methods = {key: QRadioButton(text) for key, text in _CANONICAL.items()}
        self.compare = QCheckBox("Compare with baselines")
        self.numbers = {
            "max_regions": OptionalNumber(
                "Keep at most this many regions or measures:",
                "Tuning then considers only models this small",
                QSpinBox(minimum=1, maximum=99_999, value=10),
            ),
            "sparsity": OptionalNumber(
                "Fix the sparsity at:",
                "The papers' λ1, relative to the largest useful one",
                _fraction(0.2),
            ),
            "sparsity_y": OptionalNumber(
                "Fix another sparsity for side Y:",
                "The DSCCA paper's λ2, relative to the largest useful one",
                _fraction(0.2),
            ),
            "guidance": OptionalNumber(
                "Fix the strength of guidance at:",
                "At 0 there is none. It stands for λ2 in the DGMM paper, and for α and β "
                "in the DSCCA one.",
                QDoubleSpinBox(decimals=2, maximum=MAX_GUIDANCE, value=10),
            ),
            "beta1": OptionalNumber(
                "Or fix it by the paper's β:",
                "β1, and β2 unless that is set",
                _fraction(0.001, 0.001, 6),
            ),
            "beta2": OptionalNumber("Another β for side Y:", "β2", _fraction(0.001, 0.001, 6)),
            "alpha": OptionalNumber(
                f"Change α from {DEFAULT_ALPHA} to:",
                "Weighs closeness within groups against distance between them",
                _fraction(DEFAULT_ALPHA),
            ),
            "shrinkage": OptionalNumber(
                f"Change the shrinkage from {DEFAULT_SHRINKAGE} to:",
                "Steadies the weights of correlated measures. The paper has none.",
                _fraction(DEFAULT_SHRINKAGE),
            ),
        }
        self.numbers["shrinkage"].spin.setProperty("maximum", 0.99)  # 1 would undo the guidance
        self.seed = QSpinBox(maximum=MAX_SEED)
        self.seed.setAccessibleName("Random seed")
        self.published = QCheckBox("Follow the protocol as published")
        self.expert_button = QToolButton(autoRaise=True)
        self.expert_button.setCheckable(True)
        self.expert_button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self._lay_out()
        self._connect()
        self._unfold(False)

    def _lay_out(self) -> None:
        numbers = self.numbers
        self._guided = _hinted(
            self.guided, "Favours measures that differ by diagnosis as well as by the gene."
        )
        self._cap = _hinted(
            numbers["max_regions"],
            "For a short list, which may predict less well. It replaces a fixed sparsity.",
        )
        self._blocks = card(
            label("How to use the blocks of measures", "heading"), *self.layouts.values()
        )
        self._canonical = card(label("Which link to look for", "heading"), *self.methods.values())
        self._paper = panel(
            column(
                row(numbers["beta1"], numbers["beta2"], numbers["alpha"], None),
                self._conversion,
                self.beta_problem,
            )
        )
        self._conversion.setIndent(22)
        self._expert = card(
            label(
                "Sparsity and guidance are tuned by cross-validation unless fixed here.", "muted"
            ),
            _hinted(
                panel(row(numbers["sparsity"], numbers["sparsity_y"], None)),
                "Near 0 keeps almost everything, and 1 keeps nothing.",
            ),
            numbers["guidance"],
            self._paper,
            numbers["shrinkage"],
            row(label("Random seed, which decides the folds:", wrap=False), self.seed, None),
            _hinted(
                self.published,
                "For replicating the paper only. It is slower, and its results can mislead.",
            ),
        )
        compare = _hinted(
            self.compare, "Also runs the other methods on the same folds. This takes longer."
        )
        settings = column(
            self._canonical,
            card(self._guided, compare, self._cap),
            self._blocks,
            row(self.expert_button, None),
            self._expert,
            None,
        )
        area = scrolling(panel(settings))
        header = row(label("Model", "title"), None, self.run_button)
        self.setLayout(column(header, self.problem, self._method, self._evidence, area, grow=area))

    def _connect(self) -> None:
        for choice in (self.guided, *self.layouts.values()):
            choice.clicked.connect(self._regression_chosen)
        for key, option in self.methods.items():
            option.clicked.connect(lambda _=False, key=key: self._edit("method", key))
        for key, number in self.numbers.items():
            number.edited.connect(partial(self._edit, key))
        self.compare.clicked.connect(lambda on: self._edit("compare", on))
        self.seed.valueChanged.connect(partial(self._edit, "seed"))
        self.published.clicked.connect(
            lambda on: self._edit("protocol", "as published" if on else "default")
        )
        self.expert_button.toggled.connect(self._unfold)

    def show_analysis(self, analysis: Analysis, blocks: int, people: int) -> None:
        self._analysis, self._block_count, self._people = analysis, blocks, people
        for key in ("beta1", "beta2") if people else ():
            self.numbers[key].suggest(10 / (people * (1 + 10 * (1 - DEFAULT_ALPHA))))  # guidance 10
        self._refresh()
        if self._expert_changes():  # so that they are never out of sight
            self.expert_button.setChecked(True)

    def _expert_changes(self) -> int:
        changed = self._analysis.without_evidence.model_dump(exclude_defaults=True)
        return len(changed.keys() - {"method", "compare", "max_regions"})

    def _refresh(self) -> None:
        analysis, method, numbers = self._analysis, METHODS[self._analysis.method], self.numbers
        testing = (
            "As published, the data are adjusted before cross-validation, which can flatter it."
            if analysis.as_published
            else "It is tested by cross-validation, on people whom it has not seen."
        )
        summary = method.summary(self._block_count).lower()
        self._method.setText(f"Method: {method.label} ({summary}). {testing}")
        self.guided.setChecked(method.guided)
        (self.methods[method.key] if method.canonical else self.layouts[method.layout]).setChecked(
            True
        )
        self.compare.setChecked(analysis.compare)
        self.published.setChecked(analysis.as_published)
        self.seed.setValue(analysis.seed)
        numbers["sparsity"].spin.blockSignals(True)
        numbers["sparsity"].spin.setProperty("minimum", 0 if method.canonical else 0.0001)
        numbers["sparsity"].spin.blockSignals(False)
        for key, number in numbers.items():
            number.show_value(getattr(analysis, key))
        apart = method.layout is Layout.SINGLE and self._block_count > 1
        cap = f"Keep at most this many regions or measures{' per block' * apart}:"
        numbers["max_regions"].box.setText(cap)
        changes = self._expert_changes()
        self.expert_button.setText("Expert settings" + f" ({changes} changed)" * bool(changes))
        self._conversion.setText(self._converted())
        asked = {
            f"{analysis.permutations:,} permutations": analysis.permutations,
            "stability selection": analysis.stability,
            f"{analysis.repeats} repeats": analysis.repeats > 1,
            "leaving out each site": analysis.leave_sites_out,
        }
        extras = listing(name for name, wanted in asked.items() if wanted)
        self._asked.setText(f"The study file also asks for {extras}, which take longer.")
        self._evidence.setVisible(bool(extras))

        guided = method.guided or analysis.compare or analysis.fixed_guidance
        shrunk = method.canonical and (not method.is_pma or analysis.compare)
        for widget, shown in {
            self._canonical: method.canonical,
            self._guided: not method.canonical,
            self._blocks: not method.canonical and self._block_count > 1,
            self._cap: not method.canonical and not analysis.as_published,
            self._paper: method.canonical and guided,
            numbers["guidance"]: guided,
            numbers["sparsity_y"]: method.canonical,
            numbers["beta2"]: analysis.beta1 is not None,
            numbers["alpha"]: analysis.beta1 is not None,
            numbers["shrinkage"]: shrunk and not analysis.as_published,
        }.items():
            widget.setVisible(shown)

    def _converted(self) -> str:
        self.beta_problem.report(None)
        if self._analysis.beta1 is None or not self._people:
            return "The paper's α and β together amount to one strength of guidance."
        try:
            x, y = guidance_from_paper(self._analysis, self._people)
        except InputError as error:
            self.beta_problem.report(error.notice)
            return ""
        return f"For {self._people:,} people that is a guidance of {x:.3g} for X and {y:.3g} for Y."

    def _regression_chosen(self) -> None:
        layout = next(layout for layout, choice in self.layouts.items() if choice.isChecked())
        self._edit("method", method_for(layout, self.guided.isChecked()).key)

    def _edit(self, key: str, value: object) -> None:
        if value != getattr(self._analysis, key):
            self._analysis = self._analysis.with_setting(key, value)
            self._refresh()
            self.edited.emit(self._analysis)

    def _clear_evidence(self) -> None:
        self._analysis = self._analysis.without_evidence
        self._refresh()
        self.edited.emit(self._analysis)

    def _unfold(self, open_: bool) -> None:
        self._expert.setVisible(open_)
        self.expert_button.setArrowType(
            Qt.ArrowType.DownArrow if open_ else Qt.ArrowType.RightArrow
        )
