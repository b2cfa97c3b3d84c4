# A hosted service: a small MCP server in TypeScript, which Patchbay starts and restarts when its code changes.
# "patchbay new service <id>" begins another. Data from QWeather or Open-Meteo.com (CC BY 4.0, with GeoNames).
name: Forecast
description: Today's weather and the forecast for a city, in Chinese or English.

service:
  script: services/forecast/index.ts
  env:
    # With a credential and your account's host, it asks QWeather. Without, Open-Meteo, free for non-commercial use.
    QWEATHER_HOST: ${{ env.QWEATHER_HOST ?? '' }}
    QWEATHER_PROJECT_ID: ${{ env.QWEATHER_PROJECT_ID ?? '' }}
    QWEATHER_CREDENTIAL_ID: ${{ env.QWEATHER_CREDENTIAL_ID ?? '' }}
    QWEATHER_PRIVATE_KEY: ${{ env.QWEATHER_PRIVATE_KEY ?? '' }}
    QWEATHER_API_KEY: ${{ env.QWEATHER_API_KEY ?? '' }}
    OPEN_METEO_URL: ${{ env.OPEN_METEO_URL ?? 'https://api.open-meteo.com' }}
    OPEN_METEO_GEOCODING_URL: ${{ env.OPEN_METEO_GEOCODING_URL ?? 'https://geocoding-api.open-meteo.com' }}
