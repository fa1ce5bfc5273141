"""The full-screen app. It shows plans and submits changes, and names no agent."""
