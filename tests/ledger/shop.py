"""Somebody's own models, with the quirks that the bundled tables lack. They live in a registry of their own."""

import uuid

from django.apps.registry import Apps
from django.db import models


class ShopModel(models.Model):
    class Meta:
        abstract = True
        app_label = "shop"
        apps = Apps()


class Depot(ShopModel):
    """Never registered."""

    def __str__(self):
        return str(self.pk)


class Category(ShopModel):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    code = models.CharField(max_length=20, unique=True)
    parent = models.ForeignKey("self", models.PROTECT, null=True, blank=True)
    changed = models.DateTimeField(auto_now=True)
    note = models.TextField(blank=True)

    def __str__(self):
        return self.code


class Article(ShopModel):
    sku = models.CharField(max_length=20)
    category = models.ForeignKey(Category, models.PROTECT, to_field="code", null=True, blank=True)
    price = models.DecimalField(max_digits=10, decimal_places=2, default=0)
    size = models.IntegerField(choices=[(1, "Small"), (2, "Large")], default=1)
    listed_at = models.DateTimeField(null=True, blank=True)
    slug = models.CharField(max_length=20, editable=False)
    depot = models.ForeignKey(Depot, models.PROTECT, null=True, editable=False)

    def __str__(self):
        return self.sku

    def save(self, **options):
        self.slug = self.sku.lower()
        self.depot_id = 404 if self.sku == "LOST" else None
        super().save(**options)


class StockMove(ShopModel):
    number = models.CharField(max_length=20, unique=True)
    amount = models.IntegerField()

    def __str__(self):
        return self.number
