"""Training on several devices. Each rank is a whole engine, and together they answer as one."""
