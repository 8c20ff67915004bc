"""Alembic's entry point. `Database.migrate` supplies a connection that holds the write lock."""

from alembic import context

context.configure(connection=context.config.attributes["connection"], transactional_ddl=True)
with context.begin_transaction():
    context.run_migrations()
