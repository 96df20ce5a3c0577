"""A monitor that tells whether a job did exactly the work that it planned."""

from dgapp.core.monitor import Monitor


class PlanKeeper(Monitor):
    def plan(self, steps):
        self.planned = steps
        super().plan(steps)
