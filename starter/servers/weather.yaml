# A workflow on an HTTP API: find the place, then read its temperature.
# Weather data by Open-Meteo.com (CC BY 4.0); place names from GeoNames.
name: Weather
description: Current temperatures from Open-Meteo.com, whose free service is for non-commercial use only.
access: public # A demonstration. Without this line, callers need a key.

connections:
  geocoding:
    http: ${{ env.OPEN_METEO_GEOCODING_URL ?? 'https://geocoding-api.open-meteo.com' }}
  forecast:
    http: ${{ env.OPEN_METEO_URL ?? 'https://api.open-meteo.com' }}

tools:
  temperature_query:
    title: Temperature query
    description: The current temperature in a city, named in English or Chinese.
    input:
      type: object
      properties:
        city: { type: string, description: city }
      required: [city]
    steps:
      - id: chinese
        set: ${{ /\p{Script=Han}/u.test(args.city) }}
      - id: search
        http:
          connection: geocoding
          path: /v1/search
          query:
            name: ${{ args.city.trim() }}
            language: "${{ steps.chinese ? 'zh' : 'en' }}"

      # A Chinese city may be stored with or without 市, and share its name with
      # a village. So try the other spelling too, and take the largest place.
      - id: respelled
        if: ${{ steps.chinese }}
        http:
          connection: geocoding
          path: /v1/search
          query:
            name: ${{ (args.city.trim() + '市').replace(/市市$/, '') }}
            language: zh
      - id: place
        set: |-
          ${{ [...(steps.search.body.results ?? []), ...(steps.respelled?.body.results ?? [])]
            .sort((a, b) => steps.chinese ? (b.population ?? 0) - (a.population ?? 0) : 0)[0] ?? null }}
      - if: ${{ !steps.place }}
        fail:
          status: 404
          message: No place called "${{ args.city }}" was found. Check the spelling, or try a larger city nearby.

      - id: now
        http:
          connection: forecast
          path: /v1/forecast
          query:
            latitude: ${{ steps.place.latitude }}
            longitude: ${{ steps.place.longitude }}
            current: temperature_2m
    result: >-
      It is ${{ steps.now.body.current.temperature_2m }} °C in
      ${{ [...new Set([steps.place.name, steps.place.admin1, steps.place.country])].filter(Boolean).join(', ') }}.
      Weather data by Open-Meteo.com (https://open-meteo.com).
