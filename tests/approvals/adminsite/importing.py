"""An import as a browser goes through it."""

from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse


class Importing:
    def __init__(self, client, target, content, name="export.csv"):
        self.client = client
        file = SimpleUploadedFile(name, content.encode() if isinstance(content, str) else content)
        self.page = client.post(reverse("admin:import", query={"target": target}), {"file": file}, follow=True)
        self.url = self.page.request["PATH_INFO"]

    @property
    def plan(self):
        return self.page.context["plan"]

    @property
    def counts(self):
        return self.plan.created, self.plan.updated, self.plan.unchanged

    @property
    def faults(self):
        return [(each.row, each.column, each.value, str(each.remedy)) for each in self.plan.faults]

    def choose(self, **changes):
        shown = self.page.context["form"].initial
        self.page = self.client.post(self.url, shown | changes, follow=True)
        return self

    def confirm(self):
        return self.choose(confirm=self.plan.digest)
