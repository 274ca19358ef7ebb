from django.apps import AppConfig


class SearchConfig(AppConfig):
    name = "approvals.search"
