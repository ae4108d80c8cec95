      - uses: ACTION
        # with:
        #   comment: true # one comment that is updated in place
        #   waiver-label: waiver-approved # waivers count only once a reviewer adds this label
