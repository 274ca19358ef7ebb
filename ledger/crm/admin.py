from django.contrib import admin

from ledger.admin import LedgerAdmin
from ledger.crm.models import Company, Contact


@admin.register(Company)
class CompanyAdmin(LedgerAdmin):
    list_display = ["name", "code", "domain", "language", "active"]
    list_filter = ["active", "language"]
    search_fields = ["name", "code", "domain"]
    ordering = ["name"]


@admin.register(Contact)
class ContactAdmin(LedgerAdmin):
    list_display = ["name", "company", "email", "phone", "active"]
    list_filter = ["active"]
    search_fields = ["name", "email", "company__name"]
    autocomplete_fields = ["company"]
    ordering = ["name"]
