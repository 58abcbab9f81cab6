"""From a rule's suspicion to a fault that can be reported."""
