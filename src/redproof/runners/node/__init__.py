"""What the runners on Node.js share: Vitest and Jest differ only in the JavaScript that drives them."""
