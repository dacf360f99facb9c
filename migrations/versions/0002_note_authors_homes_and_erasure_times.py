"""Note each run's last author, the study's home folder, and when each person was erased."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("runs", sa.Column("author", sa.Text(), nullable=False, server_default=""))
    op.add_column("study", sa.Column("home", sa.Text()))
    op.add_column("erasures", sa.Column("erased_at", sa.Double(), nullable=False, server_default="0"))
