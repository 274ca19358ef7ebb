from django.contrib import admin

from ledger.admin import LedgerAdmin, LessonAdmin, ReadOnlyAdmin
from ledger.sales.models import BomLayout, BomLine, CustomerTerms, Inquiry, LearntPart, Order, Price, Quote


@admin.register(Inquiry)
class InquiryAdmin(LedgerAdmin):
    list_display = ["number", "company", "subject", "received_on", "due_date", "line_total", "outcome", "active"]
    list_filter = ["outcome", "active"]
    search_fields = ["number", "subject", "company__name"]
    autocomplete_fields = ["company", "contact"]
    ordering = ["-pk"]


@admin.register(BomLine)
class BomLineAdmin(LedgerAdmin):
    list_display = ["inquiry", "line_no", "mpn", "manufacturer", "description", "quantity", "dnp", "active"]
    list_filter = ["dnp", "active"]
    search_fields = ["inquiry__number", "mpn", "description"]
    autocomplete_fields = ["inquiry"]


@admin.register(BomLayout)
class BomLayoutAdmin(LedgerAdmin):
    list_display = ["company", "signature"]
    search_fields = ["company__name"]
    autocomplete_fields = ["company"]


@admin.register(CustomerTerms)
class CustomerTermsAdmin(LedgerAdmin):
    list_display = ["company", "quote_by_description", "currency"]
    search_fields = ["company__name"]
    autocomplete_fields = ["company"]


@admin.register(LearntPart)
class LearntPartAdmin(LessonAdmin):
    list_display = ["company", "part", "mpn", "source", "active"]
    search_fields = ["company__name", "part", "mpn", "source"]


@admin.register(Price)
class PriceAdmin(LedgerAdmin):
    list_display = ["source", "mpn", "min_quantity", "multiple", "unit_price", "currency", "valid_until", "active"]
    list_filter = ["active"]
    search_fields = ["source", "mpn", "supplier_part"]
    ordering = ["source", "mpn", "min_quantity"]


@admin.register(Quote)
class QuoteAdmin(ReadOnlyAdmin):
    list_display = ["number", "revision", "company", "subject", "valid_until"]
    search_fields = ["number", "subject", "company__name"]
    ordering = ["-pk"]


@admin.register(Order)
class OrderAdmin(ReadOnlyAdmin):
    list_display = ["quote", "company", "customer_reference", "boards", "total_price", "currency", "is_cancelled"]
    search_fields = ["quote__number", "customer_reference", "company__name"]
    ordering = ["-pk"]
