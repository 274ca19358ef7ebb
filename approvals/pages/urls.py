from approvals.activities import extensions

urlpatterns = [*extensions.urlpatterns()]
